# The plugin exports no symbols, so the parsers are compiled again here.
parser_sources = files(
  '../../gst/rawparse/gstclaxes.c',
  '../../gst/rawparse/gstclnpy.c',
  '../../gst/rawparse/gstclnumber.c',
  '../../gst/rawparse/gstclsamplefile.c',
  '../../gst/convolve/gstclmatrix.c',
  '../../gst/convolve/gstclmatrixscan.c',
  'invariants.c',
)
parser_support = static_library('parser-support', parser_sources,
  'npyfile.c', 'player.c',
  include_directories: gst_inc,
  dependencies: test_deps)

foreach name : ['matrix', 'npy', 'clrawparse', 'rawheader', 'rawrange']
  test(name,
    executable(name, name + '.c',
      include_directories: gst_inc,
      link_with: parser_support,
      dependencies: test_deps),
    env: test_env, depends: gstopencl, timeout: 300, suite: 'parsers')
endforeach

if cc.get_id() == 'clang'
  fuzz_args = ['-fsanitize=fuzzer,address,undefined', '-fno-sanitize-recover=all']
  foreach name, is_npy : {'fuzz-matrix': 'FALSE', 'fuzz-npy': 'TRUE'}
    executable(name, 'fuzz.c', parser_sources,
      c_args: fuzz_args + ['-DFUZZ_NPY=' + is_npy],
      link_args: fuzz_args,
      include_directories: gst_inc,
      dependencies: [gst_dep, libm_dep],
      build_by_default: false)
  endforeach
else
  # Compiled only, which keeps it in step and gives clang-tidy its flags.
  static_library('fuzz', 'fuzz.c', c_args: '-DFUZZ_NPY=TRUE', dependencies: gst_dep)
endif
