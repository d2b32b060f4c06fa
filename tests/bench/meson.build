bench_driver = executable('driver',
  'card.c',
  'clip.c',
  'driver.c',
  'feed.c',
  'figures.c',
  'limit-device.c',
  'limit-host.c',
  'live.c',
  'opencl.c',
  'pipeline.c',
  'stream.c',
  'usage.c',
  'verify.c',
  dependencies: [
    frames_dep,
    gst_app_dep,
    opencl_dep,
    dependency('dl'),
    dependency('threads'),
  ],
  # Lets usage.c see the plugin's OpenCL calls, and vectorises the host's pass.
  export_dynamic: true,
  override_options: ['optimization=3'])

python = find_program('python3', required: false)
if python.found()
  benchmark('bench', python,
    args: ['-B', files('bench.py'), '--driver', bench_driver],
    env: base_env,
    depends: [gstopencl, helper],
    timeout: 1800)
endif
