public_inc = include_directories('memory/include')
gst_inc = [include_directories('.', '..'), public_inc]
gst_allocators_dep = dependency('gstreamer-allocators-1.0', version: gst_req)
plugin_deps = [gst_dep, gst_base_dep, gst_video_dep, gst_allocators_dep, opencl_dep, libm_dep]
plugin_dir = get_option('libdir') / 'gstreamer-1.0'

gst_cuda_dep = dependency('gstreamer-cuda-1.0', version: '>= 1.24', required: get_option('cuda'))
cuda_dep = []
if gst_cuda_dep.found()
  cuda_dep = declare_dependency(
    compile_args: ['-DHAVE_CUDA', '-DGST_USE_UNSTABLE_API'],
    include_directories: 'memory/cuda',
    dependencies: gst_cuda_dep)
endif

helper_name = 'gst-opencl-helper'
helper_dir = get_option('libexecdir') / 'gstreamer-1.0'

runtime_sources = files(
  'runtime/gstclarguments.c',
  'runtime/gstclbatch.c',
  'runtime/gstclcache.c',
  'runtime/gstclcontext.c',
  'runtime/gstcldevice.c',
  'runtime/gstcldisk.c',
  'runtime/gstclerror.c',
  'runtime/gstclhelper.c',
  'runtime/gstclimport.c',
  'runtime/gstclqueues.c',
  'runtime/gstclsharing.c',
  'runtime/gstclsignals.c',
  'runtime/gstclspawn.c',
)
runtime = static_library('runtime', runtime_sources, kernel_sources,
  c_args: [
    '-DHELPER_NAME="@0@"'.format(helper_name),
    '-DHELPER_DIR="@0@"'.format(get_option('prefix') / helper_dir),
  ],
  include_directories: gst_inc,
  dependencies: plugin_deps,
  gnu_symbol_visibility: 'hidden')

if host_machine.system() == 'linux' and cc.has_function('closefrom')
  helper = executable(helper_name, 'runtime/gstclhelpermain.c',
    link_with: runtime,
    include_directories: gst_inc,
    dependencies: plugin_deps,
    install: true,
    install_dir: helper_dir)
endif

gstopencl = library('gstopencl',
  'plugin.c',
  'convert/gstclchannels.c',
  'convert/gstclcolour.c',
  'convert/gstclconversion.c',
  'convert/gstcldraft.c',
  'convert/gstcldraftdirect.c',
  'convert/gstcldraftscale.c',
  'convert/gstcllight.c',
  'convert/gstclstep.c',
  'convert/gstclweights.c',
  'convertscale/gstclconvertscale.c',
  'convertscale/gstclconvertsettings.c',
  'convertscale/gstclmetas.c',
  'convolve/gstclalpha.c',
  'convolve/gstclbody.c',
  'convolve/gstclbodybox.c',
  'convolve/gstclbodycosines.c',
  'convolve/gstclbodylines.c',
  'convolve/gstclbodyseparable.c',
  'convolve/gstclbodysmooth.c',
  'convolve/gstclbodytaps.c',
  'convolve/gstclbodywindow.c',
  'convolve/gstclcanvas.c',
  'convolve/gstclconvolve.c',
  'convolve/gstclconvolveplanner.c',
  'convolve/gstclcosines.c',
  'convolve/gstclmatrix.c',
  'convolve/gstclmatrixscan.c',
  'convolve/gstclpixelate.c',
  'convolve/gstclrestarts.c',
  'convolve/gstcltaps.c',
  'engine/gstcldetections.c',
  'engine/gstclengine.c',
  'engine/gstclfilter.c',
  'engine/gstclnegotiation.c',
  'engine/gstclpreset.c',
  'engine/gstclproperties.c',
  'engine/gstclregions.c',
  'engine/gstclscope.c',
  'engine/gstclsettings.c',
  'engine/gstclstream.c',
  'engine/gstclwarnings.c',
  'format/gstclcaps.c',
  'format/gstclfixate.c',
  'format/gstcllayout.c',
  'format/gstclpacking.c',
  'format/gstclplacement.c',
  'kernel/gstclkernelfilter.c',
  'language/gstclparamproxy.c',
  'language/gstclparams.c',
  'language/gstclpixelplanner.c',
  'language/gstclscan.c',
  'language/gstclusercode.c',
  'language/gstcluserplanner.c',
  'language/gstclusersettings.c',
  'magnitude/gstclmagnitude.c',
  'magnitude/gstclmagnitudeplanner.c',
  'measure/gstclmeter.c',
  'measure/gstclpatches.c',
  'measure/gstclpercentiles.c',
  'memory/gstclcopier.c',
  'memory/gstclcuda.c',
  'memory/gstclexporter.c',
  'memory/gstclexternal.c',
  'memory/gstclfeature.c',
  'memory/gstclhostframe.c',
  'memory/gstclimporter.c',
  'memory/gstclmemory.c',
  'memory/gstcloutput.c',
  'memory/gstclpool.c',
  'memory/gstclstager.c',
  'memory/gstclstorage.c',
  'mixer/gstclinput.c',
  'mixer/gstclmixer.c',
  'mixer/gstclmixerevents.c',
  'mixer/gstclmixerpads.c',
  'mixer/gstclmixertime.c',
  'plan/gstclareas.c',
  'plan/gstclcover.c',
  'plan/gstclfinish.c',
  'plan/gstclloader.c',
  'plan/gstclop.c',
  'plan/gstclpass.c',
  'plan/gstclpasses.c',
  'plan/gstclplan.c',
  'plan/gstclplanes.c',
  'plan/gstclpoint.c',
  'plan/gstclrunner.c',
  'rawparse/gstclaxes.c',
  'rawparse/gstclforeignfile.c',
  'rawparse/gstclnpy.c',
  'rawparse/gstclnumber.c',
  'rawparse/gstclrawparse.c',
  'rawparse/gstclrawsettings.c',
  'rawparse/gstclsamplefile.c',
  'stats/gstclstats.c',
  'stats/gstclsummary.c',
  'threshold/gstclbounds.c',
  'threshold/gstclpalette.c',
  'threshold/gstclthresholdplanner.c',
  'threshold/gstclthreshtop.c',
  link_with: runtime,
  c_pch: 'pch/gstclpch.h',
  c_args: [
    gst_analytics_dep.found() ? '-DHAVE_ANALYTICS' : [],
  ],
  include_directories: gst_inc,
  dependencies: [plugin_deps, gst_analytics_dep, cuda_dep],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_dir)

install_headers('memory/include/gst/opencl/opencl.h', subdir: 'gstreamer-1.0/gst/opencl')
import('pkgconfig').generate(
  name: 'gstreamer-opencl-1.0',
  description: 'Frames on an OpenCL device, for applications',
  subdirs: 'gstreamer-1.0',
  requires: gst_dep)
gst_opencl_header_dep = declare_dependency(
  include_directories: public_inc,
  dependencies: gst_dep)
meson.override_dependency('gstreamer-opencl-1.0', gst_opencl_header_dep)

gstopencl_dep = declare_dependency(
  link_with: gstopencl,
  dependencies: gst_opencl_header_dep,
  variables: {'full_path': gstopencl.full_path()})
meson.override_dependency('gstopencl', gstopencl_dep)

# The name under which GStreamer's own build looks for a subproject's plugins.
gst_plugins = [gstopencl_dep]

if get_option('default_library') != 'shared'
  import('pkgconfig').generate(gstopencl,
    description: 'GStreamer video filters that run on OpenCL devices',
    subdirs: 'gstreamer-1.0',
    requires: gst_dep,
    install_dir: plugin_dir / 'pkgconfig')
endif
