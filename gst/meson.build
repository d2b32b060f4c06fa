gst_inc = include_directories('.', '..')
plugin_deps = [gst_dep, gst_base_dep, gst_video_dep, opencl_dep, libm_dep]

gstopencl = library('gstopencl',
  'plugin.c',
  'base/gstclfileparse.c',
  'elements/gstclrawparse.c',
  'format/gstclnpy.c',
  'format/gstclsamplefile.c',
  'ops/gstclmatrix.c',
  'ops/gstclmatrixscan.c',
  c_args: [
    '-DPACKAGE="@0@"'.format(meson.project_name()),
    '-DVERSION="@0@"'.format(meson.project_version()),
  ],
  include_directories: gst_inc,
  dependencies: plugin_deps,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0')
