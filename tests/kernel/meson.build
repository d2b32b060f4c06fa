kernel_common = static_library('kernel-common', 'colours.c', 'expect.c', 'mix.c',
  dependencies: support_dep)
kernel_env = test_env + {'TEST_KERNELS': meson.project_source_root() / 'docs/examples/kernels'}

kernel_tests = {}
foreach name : ['colourgallery', 'functions', 'gallery', 'language', 'mixframes', 'mixtime',
  'pixels', 'writing']
  kernel_tests += {
    name: executable(name, name + '.c', link_with: kernel_common, dependencies: support_dep),
  }
  test(name, kernel_tests[name],
    env: kernel_env + (name in ['functions', 'pixels'] ? {} : quick_builds_env),
    depends: gstopencl, suite: 'kernel', timeout: 900)
endforeach

foreach name : ['language', 'mixframes', 'pixels']
  test(name + '-gpu-like', kernel_tests[name],
    env: kernel_env + gpu_like_env, depends: gstopencl, suite: 'exhaustive', timeout: 900)
endforeach

test('pixels-every-format', kernel_tests['pixels'],
  env: kernel_env + {'TEST_ANY_FORMAT': '1', 'GST_CHECKS': 'test_every_*'},
  depends: gstopencl, suite: 'exhaustive', timeout: 1800)

test('edits', executable('edits', 'edits.c', dependencies: rig_dep),
  env: test_env + layer_env + {'TEST_HELPER': helper.full_path()},
  depends: [gstopencl, helper, test_layer], suite: ['kernel', 'slow'], timeout: 900)

if find_program('oclgrind', required: false).found()
  foreach name, checks : {
    'language': 'test_wild_*,test_each_bayer_*',
    'mixframes': 'test_filter_*,test_pixel_*,test_mosaic_*',
    'pixels': 'test_wild_*,test_samples_*',
  }
    foreach shape, env : {'cpu': cpu_like_env, 'gpu': gpu_like_env}
      test(name + '-oclgrind-' + shape, find_program('../elements/run-oclgrind'),
        args: kernel_tests[name],
        env: test_env + env + {'GST_CHECKS': checks},
        depends: gstopencl, timeout: 900,
        suite: name == 'mixframes' and shape == 'gpu' ? 'exhaustive' : ['oclgrind', 'slow'])
    endforeach
  endforeach
endif
