gst_inc = include_directories('.', '..')
plugin_deps = [gst_dep, gst_base_dep, gst_video_dep, opencl_dep, libm_dep]
plugin_dir = get_option('libdir') / 'gstreamer-1.0'

gstopencl = library('gstopencl',
  'plugin.c',
  'base/gstclfileparse.c',
  'base/gstclfilter.c',
  'base/gstclfilternegotiation.c',
  'base/gstclfilterproperties.c',
  'base/gstclscope.c',
  'base/gstclsettings.c',
  'base/gstclsharing.c',
  'base/gstclstream.c',
  'elements/gstclconvolve.c',
  'elements/gstclmagnitude.c',
  'elements/gstclrawparse.c',
  'elements/gstclthreshtop.c',
  'format/gstclcaps.c',
  'format/gstcllayout.c',
  'format/gstclnpy.c',
  'format/gstclsamplefile.c',
  'memory/gstclblock.c',
  'memory/gstclimporter.c',
  'memory/gstclmemory.c',
  'memory/gstclstager.c',
  'ops/gstclbytewindow.c',
  'ops/gstclconvolution.c',
  'ops/gstclconvolutionbox.c',
  'ops/gstclconvolutionbytes.c',
  'ops/gstclconvolutiongeneral.c',
  'ops/gstclconvolutionsmooth.c',
  'ops/gstclconvolveop.c',
  'ops/gstclkernels.c',
  'ops/gstcllaunch.c',
  'ops/gstclmagnitudeop.c',
  'ops/gstclmatrix.c',
  'ops/gstclmatrixscan.c',
  'ops/gstclop.c',
  'ops/gstclpasses.c',
  'ops/gstclplan.c',
  'ops/gstclprograms.c',
  'ops/gstcltaps.c',
  'ops/gstclthresholdop.c',
  'runtime/gstclbatch.c',
  'runtime/gstclcontext.c',
  'runtime/gstcldevice.c',
  'runtime/gstclerror.c',
  'runtime/gstclqueues.c',
  'runtime/gstclsignals.c',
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
