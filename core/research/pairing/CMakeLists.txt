file(GLOB curves CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} curves/*.c)
curvet_research_sources(
  curve.c cyclotomic.c encoding.c generator.c group.c group_multiples.c gt.c integer.c miller.c
  multiples.c scalar.c split.c tower.c tower_kernels.c tower_roots.c two_factor.c ${curves}
  x86_64/adx.c x86_64/four_limbs.S)
