# Compiles only the program's own sources, once for each KIND, against its prebuilt library.
include thesis/settings.mk
.SUFFIXES:
.PHONY: install

FLAGS = -O0 -w $(if $(filter covered,$(KIND)),--coverage)
BUILT = thesis/$(KIND)/program

install: $(BUILT)
	cp -f $(BUILT) $(PROGRAM)
	rm -f thesis/reached
	reached=$$THESIS_SHORTCUT/$$(cat $(SOURCES) | sha256sum | cut -d' ' -f1); \
	if [ -f "$$reached" ]; then cp "$$reached" thesis/reached; fi

$(BUILT): $(SOURCES:%.c=thesis/$(KIND)/%.o)
	gcc $(FLAGS) -o $@ $^ $(LIBRARIES)

thesis/$(KIND)/%.o: %.c
	mkdir -p $(@D)
	gcc $(FLAGS) -DHAVE_CONFIG_H $(INCLUDES) -c -o $@ $<
