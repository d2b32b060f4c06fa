# Frames and their comparison with the reference, which need no Check.
frames_dep = declare_dependency(
  link_with: static_library('frames',
    'compare.c',
    'conversion.c',
    'frame.c',
    dependencies: [reference_dep, gst_video_dep]),
  dependencies: [reference_dep, gst_video_dep])

support_dep = declare_dependency(
  link_with: static_library('support',
    'harness.c',
    dependencies: [frames_dep, test_deps]),
  dependencies: [frames_dep, test_deps])
