find_package(ZLIB REQUIRED)

sp_add_suite(files
  SOURCES blocks.c fixture.c forms.c main.c numbers.c outputs.c refusals.c sources.c writing.c
  LIBRARIES spfile ZLIB::ZLIB)
sp_add_suite(public_files SOURCES public.c LIBRARIES spfile)
