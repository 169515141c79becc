RENDER_FILES = \
	%D%/csv.c \
	%D%/json.c %D%/json.h \
	%D%/markup.c %D%/markup.h \
	%D%/render.h \
	%D%/scale.c %D%/scale.h \
	%D%/svg.c %D%/svg.h \
	%D%/svg_flame.c \
	%D%/svg_xy.c \
	%D%/text.c %D%/text.h \
	%D%/text_chart.c \
	%D%/text_table.c
bin_spot_report_SOURCES += $(RENDER_FILES)

include %D%/html/local.mk
