/* Runs firmware on a simulated Uno in real time, with its serial port on a pseudo-terminal.
   Prints the terminal's name, and then "pin start width other" for each pulse on a motor pin:
   times are microseconds of chip time, and `other` is the level of that axis's direction pin. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include <avr_ioport.h>
#include <avr_uart.h>
#include <sim_avr.h>
#include <sim_elf.h>

#define MEGAHERTZ 16
#define SLICE_MICROSECONDS 200 /* longer than a letter takes, so the chip's buffer cannot overflow */

static avr_t *chip;
static int terminal;
static avr_cycle_count_t rose[14];

static void pin_changed(avr_irq_t *irq, uint32_t level, void *number) {
  long pin = (long)number;
  if (level & 1) {
    if (!rose[pin]) rose[pin] = chip->cycle;
    return;
  }
  if (rose[pin] && pin != 5 && pin != 6)
    printf("%ld %.1f %.1f %d\n", pin, (double)rose[pin] / MEGAHERTZ,
           (double)(chip->cycle - rose[pin]) / MEGAHERTZ, pin < 4 && rose[pin + 3]);
  rose[pin] = 0;
}

static void letter_sent(avr_irq_t *irq, uint32_t value, void *unused) {
  char letter = value;
  if (write(terminal, &letter, 1) < 0) return; /* nobody is listening */
}

static void open_terminal(void) {
  struct termios mode;
  terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
  if (terminal < 0 || grantpt(terminal) || unlockpt(terminal)) exit(1);
  tcgetattr(terminal, &mode);
  cfmakeraw(&mode);
  tcsetattr(terminal, TCSANOW, &mode);
  printf("port %s\n", ptsname(terminal));
}

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

int main(int count, char **arguments) {
  static const long pins[] = {2, 3, 5, 6, 9, 10};
  elf_firmware_t firmware = {0};
  uint32_t flags = 0; /* no echo to the console, and no sleeping while the chip polls */
  setvbuf(stdout, NULL, _IOLBF, 0);
  if (count != 2 || elf_read_firmware(arguments[1], &firmware)) return 1;
  firmware.frequency = MEGAHERTZ * 1000000;
  chip = avr_make_mcu_by_name("atmega328p");
  avr_init(chip);
  avr_load_firmware(chip, &firmware);
  avr_ioctl(chip, AVR_IOCTL_UART_SET_FLAGS('0'), &flags);
  avr_irq_t *uart = avr_io_getirq(chip, AVR_IOCTL_UART_GETIRQ('0'), 0);
  avr_irq_register_notify(uart + UART_IRQ_OUTPUT, letter_sent, NULL);
  for (int i = 0; i < 6; i++) {
    uint32_t port = AVR_IOCTL_IOPORT_GETIRQ(pins[i] < 8 ? 'D' : 'B');
    avr_irq_register_notify(avr_io_getirq(chip, port, pins[i] % 8), pin_changed, (void *)pins[i]);
  }
  open_terminal();

  pid_t parent = getppid();
  for (double due = seconds(); getppid() == parent; due += SLICE_MICROSECONDS / 1e6) {
    unsigned char letter;
    if (read(terminal, &letter, 1) == 1) avr_raise_irq(uart + UART_IRQ_INPUT, letter);
    for (avr_cycle_count_t end = chip->cycle + SLICE_MICROSECONDS * MEGAHERTZ; chip->cycle < end;) {
      int state = avr_run(chip);
      if (state == cpu_Done || state == cpu_Crashed) return 2;
    }
    double ahead = due - seconds();
    if (ahead > 0.001) usleep(ahead * 1e6);
    if (ahead < -0.02) due -= ahead; /* on a busy computer, run slow rather than in bursts */
  }
  return 0;
}
