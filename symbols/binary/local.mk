symbols_libsymbols_a_SOURCES += \
	%D%/binary.c %D%/binary.h \
	%D%/debug_info.c %D%/debug_info.h \
	%D%/debug_info_entries.h \
	%D%/declarations.c %D%/declarations.h \
	%D%/elf_file.c %D%/elf_file.h \
	%D%/line_header.c %D%/line_header.h \
	%D%/sections.c %D%/sections.h \
	%D%/source_files.c %D%/source_files.h \
	%D%/source_path.c %D%/source_path.h \
	%D%/source_text.c %D%/source_text.h \
	%D%/span.h \
	%D%/symbol_name.c %D%/symbol_name.h \
	%D%/symbol_table.c %D%/symbol_table.h
