test('properties', executable('properties', 'properties.c', dependencies: test_deps),
  env: test_env + {'MANUAL_FOLDER': meson.project_source_root() / 'docs'},
  depends: gstopencl, suite: 'manual', timeout: 300)

# The rest load the plugin into programs that have no sanitizer, or rebuild it.
if get_option('b_sanitize') != 'none'
  subdir_done()
endif

# Outside Check, a critical is only printed.
example_env = test_env + {'G_DEBUG': 'fatal-criticals'}

test('live-effects', find_program('./live-effects'),
  args: live_effects,
  env: example_env, depends: gstopencl, suite: 'manual', timeout: 300)

foreach suffix, mode_env : {'': {}, '-gpu-like': gpu_like_env, '-mapped': mapped_env}
  test('device-frames' + suffix, find_program('./device-frames'),
    args: device_frames,
    env: example_env + mode_env, depends: gstopencl, suite: 'manual', timeout: 300)
endforeach

foreach way : ['tarball', 'subproject']
  test(way, find_program('./install'), args: way, suite: ['install', 'slow'], timeout: 600)
endforeach

# The first python3 on PATH may be one without the system's modules.
foreach candidate : ['python3', '/usr/bin/python3']
  python_with_gi = import('python').find_installation(candidate,
    modules: ['gi', 'numpy'], required: false)
  if python_with_gi.found()
    break
  endif
endforeach
if not python_with_gi.found()
  warning('No Python has gi and numpy, so the manual\'s launch lines go untested')
  subdir_done()
endif

python_tests = {
  'numpy-frames': numpy_frames,
  'launch-lines': [files('launch_lines.py'), meson.project_source_root()],
}
foreach name, arguments : python_tests
  test(name, python_with_gi, args: arguments,
    env: example_env + quick_builds_env, depends: gstopencl, timeout: 900,
    suite: name == 'launch-lines' ? ['manual', 'slow'] : 'manual')
endforeach
