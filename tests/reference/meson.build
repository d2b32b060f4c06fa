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
    # It touches no memory of the plugin's, and sanitizers make it slow.
    c_args: cc.get_supported_arguments('-fno-sanitize=all'),
    dependencies: reference_deps),
  include_directories: include_directories('..'),
  dependencies: reference_deps)
