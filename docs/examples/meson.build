numpy_frames = files('numpy_frames.py')
live_effects = disabler()

if get_option('examples').allowed()
  live_effects = executable('live-effects', 'live-effects.c',
    dependencies: [gst_dep, opencl_dep])
endif
