// Pan and tilt for NeuCube GUI's robotic head. It needs no libraries.
// Boards: Arduino Uno R3, the classic Nano, and the 5 V Pro Mini (an ATmega328P at 16 MHz).
// Not the Uno R4, Nano Every, Mega, Leonardo or ESP32: it drives this chip's timer and pins itself.
// The wiring and the protocol are in the app's manual, under "Building the head".

#if !defined(__AVR_ATmega328P__) || F_CPU != 16000000L
#error "This sketch needs an Arduino Uno R3, a classic Nano or a 5 V Pro Mini."
#endif

const long VERSION = 1;
const unsigned long SILENCE_MS = 500;  // the motors halt when the host is silent this long
const long SHORTEST_PULSE = 500, LONGEST_PULSE = 2500;  // microseconds
const long MOST_STEPS = 30000;
const long TOP_SPEED = 4000;  // microseconds of pulse, or steps, a second
const uint16_t SERVO_FRAME = 20000;
const uint8_t ENABLE_PIN = 8;  // low switches the stepper drivers on

enum Kind { UNSET, SERVOS, STEPPERS };

struct Axis {
  uint8_t servoPin, stepPin, directionPin;
  long low, high, position, target;
  unsigned long interval, stepped;  // microseconds
};

Axis axes[2] = {{9, 2, 5}, {10, 3, 6}};
Kind kind = UNSET;
volatile uint16_t pulses[2];
unsigned long lastHeard;
char line[64];
uint8_t length;
bool spoiled;

// One frame is the pan pulse, the tilt pulse and a rest. Timer 1 ticks twice a microsecond.
ISR(TIMER1_COMPA_vect) {
  static uint8_t part = 2;
  static uint16_t used;
  part = part == 2 ? 0 : part + 1;
  PORTB = (PORTB & ~(_BV(PB1) | _BV(PB2))) | (part == 0 ? _BV(PB1) : part == 1 ? _BV(PB2) : 0);
  uint16_t lasts = part < 2 ? pulses[part] : SERVO_FRAME - used;
  used = part < 2 ? used + lasts : 0;
  OCR1A += 2 * lasts;
}

void showPulses() {
  noInterrupts();
  for (uint8_t i = 0; i < 2; i++) pulses[i] = axes[i].position;
  interrupts();
}

void halt() {
  for (Axis &axis : axes) axis.target = axis.position;
}

bool between(long value, long low, long high) { return low <= value && value <= high; }

// C kind, then low, high and present position of each axis.
bool configure(const long *values) {
  if (!between(values[0], SERVOS, STEPPERS)) return false;
  bool servos = values[0] == SERVOS;
  long least = servos ? SHORTEST_PULSE : -MOST_STEPS, most = servos ? LONGEST_PULSE : MOST_STEPS;
  for (uint8_t i = 1; i < 7; i++)
    if (!between(values[i], least, most)) return false;
  if (values[1] > values[2] || values[4] > values[5]) return false;
  for (uint8_t i = 0; i < 2; i++) {
    axes[i].low = values[1 + 3 * i];
    axes[i].high = values[2 + 3 * i];
    axes[i].position = values[3 + 3 * i];
  }
  halt();
  kind = (Kind)values[0];
  digitalWrite(ENABLE_PIN, servos);
  if (servos) {
    showPulses();
    TIMSK1 = _BV(OCIE1A);
  } else {
    TIMSK1 = 0;
    for (Axis &axis : axes) digitalWrite(axis.servoPin, LOW);
  }
  return true;
}

// M target and speed of each axis.
bool startMove(const long *values) {
  for (uint8_t i = 0; i < 2; i++)
    if (!between(values[2 * i], axes[i].low, axes[i].high) ||
        !between(values[2 * i + 1], 1, TOP_SPEED))
      return false;
  for (uint8_t i = 0; i < 2; i++) {
    axes[i].target = values[2 * i];
    axes[i].interval = 1000000 / values[2 * i + 1];
  }
  return true;
}

void advance(Axis &axis) {
  unsigned long now = micros();
  if (axis.position == axis.target) axis.stepped = now;
  if (axis.position == axis.target || now - axis.stepped < axis.interval) return;
  // Keeps the pace exactly, but never hurries to make up for a long wait.
  axis.stepped = now - axis.stepped < 2 * axis.interval ? axis.stepped + axis.interval : now;
  bool forwards = axis.target > axis.position;
  axis.position += forwards ? 1 : -1;
  if (kind == SERVOS) return showPulses();
  digitalWrite(axis.directionPin, forwards);
  delayMicroseconds(5);
  digitalWrite(axis.stepPin, HIGH);
  delayMicroseconds(5);
  digitalWrite(axis.stepPin, LOW);
}

uint8_t checksum(const char *text) {
  uint8_t sum = 0;
  while (*text) sum = sum * 31 + *text++;
  return sum;
}

void reply(const char *text) {
  Serial.print(text);
  Serial.print('*');
  Serial.print(checksum(text));
  Serial.print('\n');
}

void replyNumbers(const char *form, long first, long second) {
  char text[32];
  snprintf(text, sizeof text, form, first, second);
  reply(text);
}

// Reads up to 7 numbers, each after one space. Returns how many, or -1.
int8_t readNumbers(char *text, long *values) {
  int8_t count = 0;
  while (*text) {
    if (count == 7 || *text++ != ' ') return -1;
    char *end;
    values[count++] = strtol(text, &end, 10);
    if (end == text) return -1;
    text = end;
  }
  return count;
}

// Returns why the line was refused, or nullptr.
const char *obey() {
  char *star = strchr(line, '*'), sum[4];
  if (spoiled || !star || star == line) return "ERR garbled";
  *star = 0;
  if (strcmp(star + 1, utoa(checksum(line), sum, 10))) return "ERR garbled";
  long values[7];
  int8_t count = readNumbers(line + 1, values);
  char command = line[0];
  if (command == 'C' && count == 7) return configure(values) ? nullptr : "ERR range";
  if (kind == UNSET) return "ERR unset";
  if (command == 'M' && count == 4) return startMove(values) ? nullptr : "ERR range";
  if (command == 'S' && count == 0) halt();
  return (command == 'S' || command == 'P') && count == 0 ? nullptr : "ERR command";
}

void answer() {
  if (!spoiled && !strcmp(line, "?")) return replyNumbers("HEAD %ld", VERSION, 0);
  if (const char *refusal = obey()) return reply(refusal);
  lastHeard = millis();
  replyNumbers("AT %ld %ld", axes[0].position, axes[1].position);
}

void receive(char letter) {
  if (letter == '\n') {
    line[length] = 0;
    answer();
    length = spoiled = 0;
  } else if (letter == 0 || length == sizeof line - 1) {
    spoiled = true;
  } else if (letter != '\r') {
    line[length++] = letter;
  }
}

void setup() {
  digitalWrite(ENABLE_PIN, HIGH);
  pinMode(ENABLE_PIN, OUTPUT);
  for (Axis &axis : axes) {
    pinMode(axis.servoPin, OUTPUT);
    pinMode(axis.stepPin, OUTPUT);
    pinMode(axis.directionPin, OUTPUT);
  }
  TCCR1A = 0;
  TCCR1B = _BV(CS11);
  Serial.begin(115200);
}

void loop() {
  if (Serial.available()) receive(Serial.read());
  if (millis() - lastHeard > SILENCE_MS) halt();
  for (Axis &axis : axes) advance(axis);
}
