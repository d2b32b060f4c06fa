gst_check_dep = dependency('gstreamer-check-1.0', required: get_option('tests'))
gst_app_dep = dependency('gstreamer-app-1.0', required: get_option('tests'))
gst_controller_dep = dependency('gstreamer-controller-1.0', required: get_option('tests'))
if not (gst_check_dep.found() and gst_app_dep.found() and gst_controller_dep.found())
  subdir_done()
endif

test_deps = [gst_check_dep, gst_app_dep, gst_controller_dep, gst_video_dep, libm_dep]
base_env = plugin_path + {
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
}
test_env = base_env + {
  'GST_CL_CACHE_DIR': meson.current_build_dir() / 'kernel-cache',
  # Where presets are saved.
  'XDG_DATA_HOME': meson.current_build_dir() / 'data',
  'GST_PRESET_PATH': meson.current_source_dir() / 'elements/presets',
  # Its own tests turn it on. Elsewhere it would only take the cores.
  'GST_CL_HELPER': '',
  'CK_DEFAULT_TIMEOUT': '600',
}

# PoCL then builds several times faster. It is for tests that are not about the
# code that a CPU runs.
quick_builds_env = {'POCL_EXTRA_BUILD_FLAGS': '-cl-opt-disable'}
# Makes any device run the way a discrete GPU does.
gpu_like_env = quick_builds_env + {'GST_CL_SHAPE': 'gpu', 'GST_CL_TRANSFER': 'staged'}
# And the way a GPU that shares the host's memory does.
mapped_env = gpu_like_env + {'GST_CL_TRANSFER': 'mapped'}
# And the way a CPU does whose compiler is not Clang.
portable_env = quick_builds_env + {'GST_CL_PORTABLE': '1'}
# For Oclgrind, which then also checks each read of a table against its true size.
cpu_like_env = {'GST_CL_SHAPE': 'cpu', 'GST_CL_TRANSFER': 'direct'}

subdir('reference')
subdir('support')
subdir('oracles')
subdir('parsers')
subdir('robustness')
subdir('elements')
subdir('kernel')
subdir('arm')
subdir('camera')
subdir('manual')
subdir('bench')
