# These check the reference, and load no plugin, so sanitizers have no use here.
if get_option('b_sanitize') != 'none'
  subdir_done()
endif

convert_reference = executable('convert', 'convert.c', dependencies: frames_dep)

oracle_modules = {'identities': ['numpy'], 'pillow': ['numpy', 'PIL']}
if find_program('ffmpeg', required: false).found()
  oracle_modules += {'zimg': ['numpy']}
else
  warning('There is no ffmpeg, so the reference is not compared with zimg')
endif

foreach name, modules : oracle_modules
  # The first python3 on PATH may be one without the system's modules.
  foreach candidate : ['python3', '/usr/bin/python3']
    oracle_python = import('python').find_installation(candidate,
      modules: modules, required: false)
    if oracle_python.found()
      break
    endif
  endforeach
  if not oracle_python.found()
    warning('No Python has', ' and '.join(modules), 'for', name + '.py')
    continue
  endif
  test('oracle-' + name, oracle_python,
    args: ['-B', files(name + '.py')],
    env: {
      'REFERENCE': convert_reference.full_path(),
      'GST_REGISTRY_DISABLE': 'yes',
    },
    depends: convert_reference,
    suite: 'slow',
    timeout: 300)
endforeach
