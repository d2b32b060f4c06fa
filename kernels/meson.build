prelude = ['arguments.h', 'vector.clh', 'frame.clh', 'bytes-cpu.clh']

programs = {
  'convolve': [
    'levels.cl',
    'convolve.clh',
    'convolve-direct.cl',
    'convolve-separable.cl',
    'convolve-box.cl',
    'convolve-box-cpu.cl',
    'convolve-wide.cl',
    'convolve-bytes-cpu.clh',
    'convolve-bytes-cpu.cl',
    'convolve-smooth-cpu.cl',
  ],
  'convolve_bytes_gpu': ['bytes-gpu.clh', 'convolve-bytes-gpu.cl'],
  'gradient_bytes_gpu': ['bytes-gpu.clh', 'magnitude.clh', 'gradient-bytes-gpu.cl'],
  'magnitude': ['levels.cl', 'magnitude.clh', 'magnitude.cl', 'gradient.cl'],
  'threshold': ['levels.cl', 'limit-complex.cl'],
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
