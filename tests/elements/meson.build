elements_common = static_library('elements-common',
  'common.c',
  dependencies: support_dep)

element_test_sources = {
  'bayer': [],
  'blurs': [],
  'box': [],
  'device': [],
  'effects': [],
  'errors': [],
  'examples': [],
  'formats': [],
  'inputs': [],
  'jobs': [],
  'limits': [],
  'lines': [],
  'negotiation': [],
  'pitfalls': [],
  'precision': [],
  'random': ['draw.c', 'drawconvolve.c'],
  'ranges': ['scenes.c'],
  'regions': [],
  'settings': [],
  'sources': [],
  'stats': ['scenes.c'],
}

element_tests = {}
foreach name, sources : element_test_sources
  element_tests += {
    name: executable(name, name + '.c', sources,
      link_with: elements_common,
      dependencies: [support_dep, opencl_dep]),
  }
endforeach

# It is about negotiation, which is the same on every kind of device.
chains = executable('chains', 'chains.c', link_with: elements_common, dependencies: support_dep)
test('chains', chains,
  env: test_env + quick_builds_env,
  depends: gstopencl,
  suite: ['elements', 'slow'],
  timeout: 900)

plans = executable('plans', 'plans.c', dependencies: rig_dep)
foreach suffix, mode_env : {'': quick_builds_env, '-gpu-like': gpu_like_env}
  test('plans' + suffix, plans,
    env: test_env + layer_env + mode_env,
    depends: [gstopencl, test_layer],
    suite: suffix == '' ? 'elements' : ['elements', 'slow'],
    timeout: 900)
endforeach

# Its tensor decoder came with GStreamer 1.28.
if not gst_analytics_dep.found() or gst_analytics_dep.version().version_compare('>= 1.28')
  test('analytics',
    executable('analytics', 'analytics.c',
      c_args: gst_analytics_dep.found() ? '-DHAVE_ANALYTICS' : [],
      link_with: elements_common,
      dependencies: [support_dep, gst_analytics_dep]),
    env: test_env,
    depends: gstopencl,
    suite: 'elements',
    timeout: 900)
endif

sweeps = ['bayer', 'blurs', 'box', 'effects', 'limits', 'lines', 'pitfalls', 'random', 'ranges']
foreach name, program : element_tests
  test(name, program,
    env: test_env,
    depends: gstopencl,
    suite: name in sweeps ? ['elements', 'slow'] : 'elements',
    timeout: 900)
endforeach

# These have a seed of their own, so that they draw other cases.
seed_env = {'TEST_SEED': '100000'}
element_runs = [
  ['elements', '-gpu-like', gpu_like_env, ['inputs']],
  [['elements', 'slow'], '-mapped', mapped_env, ['inputs']],
  ['slow', '-gpu-like', gpu_like_env + {'TEST_COUNT': '300'}, ['random']],
  ['slow', '-gpu-like', gpu_like_env + {'GST_CHECKS': '*_in_each_mix'}, ['blurs']],
  ['slow', '-portable', portable_env + {'TEST_COUNT': '40'}, ['random']],
  ['exhaustive', '-gpu-like-in-full', gpu_like_env, element_tests.keys()],
  ['exhaustive', '-mapped', mapped_env + {'TEST_COUNT': '100'}, ['random']],
  ['exhaustive', '-portable-in-full', portable_env + {'TEST_COUNT': '200'}, ['box', 'random']],
]
foreach run : element_runs
  foreach name : run[3]
    test(name + run[1], element_tests[name],
      env: test_env + seed_env + run[2],
      depends: gstopencl,
      suite: run[0],
      timeout: 900)
  endforeach
endforeach

if find_program('oclgrind', required: false).found()
  small_env = gpu_like_env + {'LOCAL_BYTES': '8192'}
  foreach name, suite : {'every': ['oclgrind', 'slow'], 'widest': 'exhaustive'}
    test('limits-oclgrind-' + name, find_program('run-oclgrind'),
      args: element_tests['limits'],
      env: test_env + small_env + {'GST_CHECKS': 'test_' + name + '_*'},
      depends: gstopencl,
      priority: 1,
      suite: suite,
      timeout: 900)
  endforeach
  foreach name : ['ranges', 'stats']
    foreach shape, env : {'cpu': cpu_like_env, 'small': small_env}
      test(name + '-oclgrind-' + shape, find_program('run-oclgrind'),
        args: element_tests[name],
        env: test_env + env + {'TEST_SMALL': '1'},
        depends: gstopencl,
        suite: ['oclgrind', 'slow'],
        timeout: 900)
    endforeach
  endforeach
  foreach shape, env : {'cpu': cpu_like_env, 'gpu': gpu_like_env}
    test('random-oclgrind-' + shape, find_program('run-oclgrind'),
      args: element_tests['random'],
      env: test_env + env + {'TEST_SMALL': '1', 'TEST_COUNT': '60'},
      depends: gstopencl,
      suite: ['oclgrind', 'slow'],
      timeout: 900)
  endforeach
endif

convert_common = static_library('convert-common',
  'convertcommon.c',
  dependencies: support_dep)

convert_tests = {}
foreach name : ['boxes', 'caps', 'colour', 'errors', 'every', 'formats', 'geometry', 'live', 'random']
  convert_tests += {
    name: executable('convert' + name, 'convert' + name + '.c',
      c_args: gst_analytics_dep.found() ? '-DHAVE_ANALYTICS' : [],
      link_with: [convert_common, elements_common],
      dependencies: [support_dep, gst_analytics_dep]),
  }
endforeach

convert_runs = [
  ['elements', '', quick_builds_env, ['boxes', 'caps', 'errors', 'formats']],
  [['elements', 'slow'], '', quick_builds_env, ['live']],
  ['slow', '', quick_builds_env, ['colour', 'geometry']],
  ['slow', '', {'TEST_COUNT': '12'}, ['random']],
  ['slow', '-gpu-like', gpu_like_env + seed_env + {'TEST_COUNT': '20'}, ['random']],
  ['exhaustive', '-gpu-like-in-full', gpu_like_env + seed_env + {'TEST_COUNT': '100'}, ['random']],
  ['exhaustive', '-portable', portable_env + {'TEST_COUNT': '30'}, ['random']],
  ['exhaustive', '-in-full', {}, ['colour', 'every', 'geometry', 'live', 'random']],
]
foreach run : convert_runs
  foreach name : run[3]
    test('convert' + name + run[1], convert_tests[name],
      env: test_env + run[2],
      depends: gstopencl,
      suite: run[0],
      timeout: 1800)
  endforeach
endforeach

if find_program('oclgrind', required: false).found()
  foreach shape, env : {'cpu': cpu_like_env, 'gpu': gpu_like_env}
    test('convertrandom-oclgrind-' + shape, find_program('run-oclgrind'),
      args: convert_tests['random'],
      env: test_env + env + {'TEST_SMALL': '1', 'TEST_COUNT': '20'},
      depends: gstopencl,
      suite: ['oclgrind', 'slow'],
      timeout: 900)
  endforeach
endif
