RENDER_FILES = %D%/csv.c %D%/json.c %D%/markup.c %D%/scale.c %D%/svg.c %D%/svg_columns.c %D%/svg_flame.c \
	%D%/svg_xy.c %D%/text.c %D%/text_chart.c %D%/text_columns.c %D%/text_table.c
bin_spot_report_SOURCES += $(RENDER_FILES)

include %D%/html/local.mk
