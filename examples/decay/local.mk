PROGRAMS += decay/decay
