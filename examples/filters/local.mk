PROGRAMS += filters/filters
