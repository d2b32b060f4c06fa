kernel_language = executable('language', 'language.c', 'expect.c', dependencies: support_dep)

foreach suffix, mode_env : {'': {}, '-gpu-like': gpu_like_env}
  test('language' + suffix, kernel_language,
    env: test_env + mode_env, depends: gstopencl,
    suite: suffix == '' ? 'kernel' : 'slow', timeout: 900)
endforeach

test('edits', executable('edits', 'edits.c', dependencies: rig_dep),
  env: test_env + layer_env + {'TEST_HELPER': helper.full_path()},
  depends: [gstopencl, helper, test_layer], suite: 'kernel', timeout: 900)

if find_program('oclgrind', required: false).found()
  foreach shape, env : {'cpu': {'GST_CL_SHAPE': 'cpu'}, 'gpu': gpu_like_env}
    test('language-oclgrind-' + shape, find_program('../elements/run-oclgrind'),
      args: kernel_language,
      env: test_env + env + {'GST_CHECKS': 'test_wild_*,test_each_bayer_*'},
      depends: gstopencl, suite: 'oclgrind', timeout: 900)
  endforeach
endif

test('gallery', executable('gallery', 'gallery.c', 'expect.c', dependencies: support_dep),
  env: test_env + {'TEST_KERNELS': meson.project_source_root() / 'docs/examples/kernels'},
  depends: gstopencl, suite: 'kernel', timeout: 900)
