numpy_frames = files('numpy_frames.py')
live_effects = disabler()
device_frames = disabler()

if get_option('examples').allowed()
  live_effects = executable('live-effects', 'live-effects.c',
    dependencies: [gst_dep, opencl_dep])
  device_frames = executable('device-frames', 'device-frames.c',
    dependencies: [gst_opencl_header_dep, opencl_dep])
endif
