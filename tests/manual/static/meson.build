project('static-plugin', 'c')

gstopencl_dep = dependency('gstopencl',
  fallback: 'gst-opencl',
  default_options: ['default_library=static', 'tests=disabled', 'examples=disabled'])

executable('static-plugin', 'main.c', dependencies: gstopencl_dep)
