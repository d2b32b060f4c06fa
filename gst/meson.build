gst_inc = include_directories('.', '..')
plugin_deps = [gst_dep, gst_base_dep, gst_video_dep, opencl_dep, libm_dep]
plugin_dir = get_option('libdir') / 'gstreamer-1.0'

gstopencl = library('gstopencl',
  'plugin.c',
  'convolve/gstclconvolve.c',
  'convolve/gstclconvolveplanner.c',
  'convolve/gstclmatrix.c',
  'convolve/gstclmatrixscan.c',
  'convolve/gstclmethod.c',
  'convolve/gstclmethodbox.c',
  'convolve/gstclmethodbytes.c',
  'convolve/gstclmethodgeneral.c',
  'convolve/gstclmethodsmooth.c',
  'convolve/gstcltaps.c',
  'filter/gstclfilter.c',
  'filter/gstclfilternegotiation.c',
  'filter/gstclfilterproperties.c',
  'filter/gstclregions.c',
  'filter/gstclsettings.c',
  'filter/gstclstream.c',
  'format/gstclcaps.c',
  'format/gstcllayout.c',
  'magnitude/gstclmagnitude.c',
  'magnitude/gstclmagnitudeplanner.c',
  'memory/gstclblock.c',
  'memory/gstclimporter.c',
  'memory/gstclmemory.c',
  'memory/gstclstager.c',
  'plan/gstclbytewindow.c',
  'plan/gstcllaunch.c',
  'plan/gstclop.c',
  'plan/gstclpasses.c',
  'plan/gstclplan.c',
  'plan/gstclprograms.c',
  'plan/gstclrunner.c',
  'rawparse/gstclaxes.c',
  'rawparse/gstclforeignfile.c',
  'rawparse/gstclnpy.c',
  'rawparse/gstclnumber.c',
  'rawparse/gstclrawparse.c',
  'rawparse/gstclrawsettings.c',
  'rawparse/gstclsamplefile.c',
  'runtime/gstclbatch.c',
  'runtime/gstclcontext.c',
  'runtime/gstcldevice.c',
  'runtime/gstclerror.c',
  'runtime/gstclqueues.c',
  'runtime/gstclsharing.c',
  'runtime/gstclsignals.c',
  'threshold/gstclthresholdplanner.c',
  'threshold/gstclthreshtop.c',
  kernel_sources,
  c_args: [
    '-DPACKAGE="@0@"'.format(meson.project_name()),
    '-DVERSION="@0@"'.format(meson.project_version()),
  ],
  include_directories: gst_inc,
  dependencies: plugin_deps,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_dir)

gstopencl_dep = declare_dependency(
  link_with: gstopencl,
  dependencies: gst_dep,
  variables: {'full_path': gstopencl.full_path()})
meson.override_dependency('gstopencl', gstopencl_dep)

# The name under which GStreamer's own build looks for a subproject's plugins.
gst_plugins = [gstopencl_dep]

if get_option('default_library') != 'shared'
  import('pkgconfig').generate(gstopencl,
    description: 'GStreamer video filters that run on OpenCL devices',
    requires: gst_dep,
    install_dir: plugin_dir / 'pkgconfig')
endif
