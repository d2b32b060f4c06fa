prelude = ['include/arguments.h', 'include/vector.clh', 'include/frame.clh', 'include/bytes-cpu.clh']

programs = {
  'convolve': [
    'levels/levels.cl',
    'convolve/epilogue.clh',
    'convolve/direct.cl',
    'convolve/separable.cl',
    'convolve/box.cl',
    'convolve/box-cpu.cl',
    'convolve/wide.cl',
    'convolve/byte-epilogue.clh',
    'convolve/bytes-cpu.cl',
    'convolve/smooth-cpu.cl',
  ],
  'convolve_bytes_gpu': ['include/bytes-gpu.clh', 'convolve/bytes-gpu.cl'],
  'gradient_bytes_gpu': ['include/bytes-gpu.clh', 'magnitude/measure.clh', 'magnitude/gradient-bytes-gpu.cl'],
  'magnitude': ['levels/levels.cl', 'magnitude/measure.clh', 'magnitude/magnitude.cl', 'magnitude/gradient.cl'],
  'threshold': ['levels/levels.cl', 'threshold/limit-complex.cl'],
}

embed_arguments = []
embedded_files = files(prelude)
foreach name, parts : programs
  embed_arguments += name + '=' + ','.join(prelude + parts)
  embedded_files += files(parts)
endforeach

kernel_sources = custom_target('kernel-sources',
  output: 'sources.c',
  depend_files: embedded_files,
  command: [find_program('embed.py'), '@OUTPUT@', embed_arguments])
