# make LINECOST=1 && counted/swap_sort && linecost counted/swap_sort
CFLAGS ?= -O2
OUT = plain

# A folder of its own keeps objects with and without counters apart.
ifeq ($(LINECOST),1)
override CC := linecost cc $(CC)
OUT = counted
endif

$(OUT)/swap_sort: $(OUT)/swap_sort.o
	$(CC) $(LDFLAGS) $^ -o $@ $(LDLIBS)

$(OUT)/%.o: ../%.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c $< -o $@
