# They have a folder to themselves, so that no other test finds them.
cuda_driver = shared_library('cuda', 'driver.c',
  dependencies: dependency('glib-2.0'),
  soversion: 1)
cuda_decoder = shared_library('nvcuvid', 'decoder.c',
  link_with: cuda_driver,
  dependencies: dependency('glib-2.0'),
  soversion: 1)
cuda_compiler = shared_library('nvrtc', 'compiler.c',
  dependencies: dependency('glib-2.0'))
h264_stream = custom_target(
  input: 'stream.py',
  output: 'stream.h264',
  command: [import('python').find_installation(), '@INPUT@', '@OUTPUT@'])

stand_ins = [cuda_driver, cuda_decoder, cuda_compiler, h264_stream]
stand_in_env = {
  'LD_LIBRARY_PATH': meson.current_build_dir(),
  # Which elements there are depends on the driver.
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  'TEST_H264': h264_stream.full_path(),
  # The layer calls the device a GPU, whose kernels are slow on a CPU.
  'GST_CL_SHAPE': 'cpu',
}
