bench_driver = executable('driver',
  'clip.c',
  'driver.c',
  'expected.c',
  'feed.c',
  'figures.c',
  'launch.c',
  'limit-device.c',
  'limit-host.c',
  'live.c',
  'opencl.c',
  'pipeline.c',
  'stream.c',
  'verify.c',
  dependencies: [frames_dep, gst_app_dep, opencl_dep, dependency('threads')],
  # Vectorises the host's pass.
  override_options: ['optimization=3'])

# The first python3 on PATH may be one without the system's modules.
foreach candidate : ['python3', '/usr/bin/python3']
  python = import('python').find_installation(candidate,
    modules: ['numpy'], required: false)
  if python.found()
    benchmark('bench', python,
      args: ['-B', files('bench.py'), '--driver', bench_driver],
      env: base_env,
      depends: [gstopencl, helper],
      timeout: 3600)
    break
  endif
endforeach
