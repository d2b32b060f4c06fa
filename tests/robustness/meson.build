test_layer = shared_module('testlayer',
  'layer/calls.c',
  'layer/delays.c',
  'layer/device.c',
  'layer/events.c',
  'layer/imports.c',
  'layer/layer.c',
  'layer/ledger.c',
  'layer/mappings.c',
  'layer/wraps.c',
  dependencies: [
    dependency('glib-2.0'),
    opencl_dep.partial_dependency(compile_args: true),
  ],
  gnu_symbol_visibility: 'hidden')

rig_deps = [
  support_dep,
  opencl_dep,
  dependency('gmodule-no-export-2.0'),
  dependency('gstreamer-allocators-1.0'),
]
rig_dep = declare_dependency(
  link_with: static_library('rig', 'rig.c', dependencies: rig_deps),
  dependencies: rig_deps)

layer_env = {'OPENCL_LAYERS': test_layer.full_path()}
# These are slow, and take the same steps in both modes.
skip_env = {
  'GST_CHECKS_IGNORE': 'test_each_fault_of_opening_and_building,test_double_precision_without_fp64',
}
robustness_modes = {'': {}, '-gpu-like': gpu_like_env + skip_env}

# The suites of the plain run and, where there are any, of the GPU's two modes.
robustness_runs = {
  'allocation': ['robustness', 'robustness', ['robustness', 'slow']],
  'compiles': ['slow', 'exhaustive'],
  'drivers': [['robustness', 'slow'], 'exhaustive', 'exhaustive'],
  'embedding': ['robustness', ['robustness', 'slow'], 'exhaustive'],
  'faults': ['driver', 'exhaustive', 'exhaustive'],
  'live': ['robustness', 'exhaustive'],
  'neighbours': ['robustness', ['robustness', 'slow'], 'exhaustive'],
  'refusals': ['robustness', 'exhaustive'],
  'soak': [['driver', 'slow'], 'exhaustive'],
}
foreach name, suites : robustness_runs
  program = executable(name, name + '.c', dependencies: rig_dep, export_dynamic: true)
  foreach i : range(suites.length())
    mode_env = [{}, gpu_like_env + skip_env, mapped_env + skip_env][i]
    test(name + ['', '-gpu-like', '-mapped'][i], program,
      env: test_env + layer_env + mode_env + (name == 'compiles' ? quick_builds_env : {}),
      depends: [gstopencl, test_layer],
      suite: suites[i],
      timeout: 900)
  endforeach
endforeach

variants = executable('variants', 'variants.c', dependencies: rig_dep)
foreach suffix, mode_env : {'-gpu-like': gpu_like_env, '-portable': portable_env}
  test('variants' + suffix, variants,
    env: test_env + layer_env + mode_env,
    depends: [gstopencl, test_layer],
    suite: 'slow',
    timeout: 900)
endforeach

device_maps = executable('devicemaps', 'devicemaps.c',
  dependencies: [rig_dep, gst_opencl_header_dep])
foreach suffix, mode_env : robustness_modes + {'-mapped': mapped_env}
  test('devicemaps' + suffix, device_maps,
    env: test_env + layer_env + mode_env,
    depends: [gstopencl, test_layer],
    suite: 'robustness',
    timeout: 900)
endforeach

foreach name : ['cache', 'devices', 'helper']
  test(name, executable(name, name + '.c', dependencies: rig_dep),
    env: test_env + layer_env + {'TEST_HELPER': helper.full_path()},
    depends: [gstopencl, helper, test_layer],
    suite: name == 'devices' ? ['driver', 'slow'] : 'driver',
    timeout: 900)
endforeach

test('scenarios', executable('scenarios', 'scenarios.c', dependencies: support_dep),
  env: test_env,
  depends: gstopencl,
  suite: 'robustness',
  timeout: 900)

test('dmabuf', executable('dmabuf', 'dmabuf.c', dependencies: rig_dep),
  env: test_env + layer_env,
  depends: [gstopencl, test_layer],
  suite: 'robustness',
  timeout: 900)

if gst_cuda_dep.found()
  subdir('nvidia')
  # What each does with the machine's own driver, if it has one.
  foreach name, real_env : {'cuda': layer_env + {'GST_CHECKS': 'test_no_cuda'}, 'nvdec': {}}
    program = executable(name, name + '.c', 'playback.c', dependencies: [rig_dep, cuda_dep])
    foreach suffix, driver_env : {'': real_env, '-stand-in': layer_env + stand_in_env}
      test(name + suffix, program,
        env: test_env + driver_env,
        depends: [gstopencl, test_layer, stand_ins],
        suite: 'cuda',
        timeout: 900)
    endforeach
  endforeach
endif

under_tsan = get_option('b_sanitize').contains('thread')
tsan_env = {
  'TSAN_OPTIONS': 'suppressions=' + meson.current_source_dir() / 'tsan.supp',
  # Memory that GLib passed between threads itself would look like a race.
  'G_SLICE': 'always-malloc',
}
foreach name, plain_suites : {'races': ['slow'], 'threads': []}
  program = executable(name, name + '.c', under_tsan ? 'tsan.c' : [],
    dependencies: [rig_dep, dependency('threads')],
    export_dynamic: true)
  foreach suffix, mode_env : robustness_modes
    test(name + suffix, program,
      env: test_env + tsan_env + mode_env + {'TEST_COUNT': under_tsan ? '20' : '100'},
      depends: gstopencl,
      suite: ['threads'] + (suffix == '' ? plain_suites : ['exhaustive']),
      timeout: 900)
  endforeach
  if name == 'races'
    test('races-in-full', program, env: test_env, depends: gstopencl, suite: 'exhaustive', timeout: 900)
  endif
endforeach
