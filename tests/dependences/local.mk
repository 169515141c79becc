# The probe takes the models as spot-report has compiled them.
LEGALITY_OBJECTS = $(filter analysis/base/% analysis/sheet/% analysis/model/run/% analysis/model/cache/% \
	analysis/model/calls/% analysis/model/program/% analysis/model/dependence/%,$(bin_spot_report_OBJECTS))

check_PROGRAMS += %D%/legality_probe
%C%_legality_probe_LDADD = $(LEGALITY_OBJECTS) $(bin_spot_report_LDADD)
%C%_legality_probe_DEPENDENCIES = $(LEGALITY_OBJECTS) $(bin_spot_report_DEPENDENCIES)
