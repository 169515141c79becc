PROGRAMS += springs/springs springs/springs-debug springs/springs-native
springs/springs-debug: NEEDED_FLAGS = -O0
springs/springs-native: NEEDED_FLAGS = -O3 -march=native

springs/springs-%: springs/springs.c $(EXAMPLES)example.h
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(NEEDED_FLAGS) -o $@ $<
