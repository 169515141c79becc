symbols_libsymbols_a_SOURCES += %D%/binary.c %D%/debug_info.c %D%/declarations.c %D%/elf_file.c %D%/line_header.c \
	%D%/producer.c %D%/scope_names.c \
	%D%/sections.c %D%/source_files.c %D%/source_path.c %D%/source_text.c %D%/symbol_name.c %D%/symbol_table.c
