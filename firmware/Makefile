# The firmware on a simulated board. EXPORT is the folder of `smc-rl export DESIGN --vehicle VEHICLE`.
#
#   qemu      OUT/board.elf, for QEMU's STM32F405, without ROS
#   desktop   OUT/board, the same for this machine
#   ros       OUT/board-ros, which adds the link on desktop ROS; it needs AMENT_PREFIX_PATH, as `pixi run` sets it
#   measure   OUT/measure.elf and OUT/controller.elf, for benchmarks/firmware.py
EXPORT ?= c
OUT ?= build

FLAGS = -std=c99 -O2 -fno-math-errno -Wall -Wextra -Wpedantic -Wconversion -Wdouble-promotion -Werror \
	-Iapp -Isimulation -I$(EXPORT) $(CFLAGS)
ARM = arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=hard -ffunction-sections -fdata-sections \
	-nostartfiles --specs=nano.specs -Wl,--gc-sections -Tsimulation/stm32f405.ld

EXPORTED = $(EXPORT)/smc_controller.c $(EXPORT)/smc_self_test.c
SHARED = $(EXPORTED) app/flight.c app/supervisor.c simulation/simulated_board.c
HEADERS = $(wildcard app/*.h simulation/*.h $(EXPORT)/*.h)

PREFIXES = $(subst :, ,$(AMENT_PREFIX_PATH))
PACKAGES = smc_rl_control rcl rcl_interfaces rcl_yaml_param_parser rcutils rmw builtin_interfaces service_msgs \
	rosidl_runtime_c rosidl_typesupport_interface rosidl_dynamic_typesupport type_description_interfaces
# The ROS wheels' librcl pulls in Python bindings, which expect Python's symbols.
PYTHON = $(firstword $(wildcard $(PREFIXES:%=%/lib/libpython3.*.so)))
ROS = $(foreach prefix,$(PREFIXES),$(PACKAGES:%=-isystem $(prefix)/include/%) -L$(prefix)/lib) \
	-Wl,--allow-shlib-undefined,--no-as-needed $(PYTHON) -lrcl -lrcutils -lsmc_rl_control__rosidl_typesupport_c

.PHONY: qemu desktop ros measure
qemu: $(OUT)/board.elf
desktop: $(OUT)/board
ros: $(OUT)/board-ros
measure: $(OUT)/measure.elf $(OUT)/controller.elf

$(OUT)/board.elf: $(SHARED) simulation/startup.c simulation/qemu.c $(HEADERS) | $(OUT)
	$(ARM) $(FLAGS) $(filter %.c,$^) -lm -o $@

$(OUT)/board: $(SHARED) simulation/desktop.c $(HEADERS) | $(OUT)
	$(CC) $(FLAGS) $(filter %.c,$^) -lm -o $@

$(OUT)/board-ros: $(SHARED) simulation/desktop.c app/link.c $(HEADERS) | $(OUT)
	$(CC) $(FLAGS) -std=gnu11 -DWITH_LINK $(filter %.c,$^) $(ROS) -lm -o $@

$(OUT)/measure.elf: $(EXPORT)/smc_controller.c simulation/startup.c simulation/measure.c $(HEADERS) | $(OUT)
	$(ARM) $(FLAGS) $(filter %.c,$^) -lm -o $@

# The attitude controller with all that it takes from the C library, and nothing else.
$(OUT)/controller.elf: $(EXPORT)/smc_controller.c $(HEADERS) | $(OUT)
	$(ARM) $(FLAGS) $< -lm -e smc_step -u smc_init -u smc_reset -o $@

$(OUT):
	mkdir -p $@
