reference_deps = [dependency('glib-2.0'), libm_dep]

reference_dep = declare_dependency(
  link_with: static_library('reference',
    'conversion.c',
    'convertgeometry.c',
    'convertsettings.c',
    'convolve.c',
    'correlate.c',
    'demosaic.c',
    'filter.c',
    'light.c',
    'magnitude.c',
    'picture.c',
    'pixelate.c',
    'plane.c',
    'regions.c',
    'settings.c',
    'threshtop.c',
    # It touches no memory of the plugin's, and is slow if it is built for debugging.
    c_args: cc.get_supported_arguments('-fno-sanitize=all'),
    override_options: ['optimization=2'],
    dependencies: reference_deps),
  include_directories: include_directories('..'),
  dependencies: reference_deps)
