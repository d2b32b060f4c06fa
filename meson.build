project('gst-opencl', 'c',
  version: '0.2.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 0.62',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized', 'b_pch=false'])

cc = meson.get_compiler('c')
gst_req = '>= 1.22'

gst_dep = dependency('gstreamer-1.0', version: gst_req)
gst_base_dep = dependency('gstreamer-base-1.0', version: gst_req)
gst_video_dep = dependency('gstreamer-video-1.0', version: gst_req)
gst_analytics_dep = dependency('gstreamer-analytics-1.0',
  required: get_option('analytics'))
opencl_dep = dependency('OpenCL')
libm_dep = cc.find_library('m', required: false)

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DCL_TARGET_OPENCL_VERSION=120',
  cc.get_supported_arguments(
    '-Wno-unused-parameter',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wvla'),
  language: 'c')

package_name = get_option('package-name')
if package_name == ''
  package_name = 'GStreamer OpenCL plugin'
endif

config = configuration_data()
config.set_quoted('PACKAGE', meson.project_name())
config.set_quoted('VERSION', meson.project_version())
config.set_quoted('GST_PACKAGE_NAME', package_name)
config.set_quoted('GST_PACKAGE_ORIGIN', get_option('package-origin'))
configure_file(output: 'config.h', configuration: config)

subdir('kernels')
subdir('gst')

plugin_path = {'GST_PLUGIN_PATH': meson.current_build_dir() / 'gst'}
meson.add_devenv(environment(plugin_path, method: 'prepend'))

subdir('docs/examples')
subdir('tests')
