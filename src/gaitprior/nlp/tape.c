/* Runs CasADi's instructions on many rows at once, so that no function has to be compiled.
 * The OP_ numbers are CasADi's own, and come from the compiler's command line. */

#include <math.h>
#include <stddef.h>

enum { LANES = 32 }; /* rows at a time; tape.py has the same number */

typedef struct { int op, to, a, b; } Instruction;

#define OVER(count, value)                                                                         \
    _Pragma("omp simd") for (int i = 0; i < (count); i++) to[i] = (value);                         \
    break
#define ALL(value) OVER(LANES, value) /* the processor does several at once */
#define USED(value) OVER(used, value)

/* An input or the output has `widths` numbers in each row; the output's width comes first. */
void run_tape(const Instruction *tape, int length, const double *constants, int rows,
              const double *const *inputs, const int *widths, double *output, double *work) {
    for (ptrdiff_t first = 0; first < rows; first += LANES) {
        const int used = rows - first < LANES ? rows - first : LANES;
        for (const Instruction *now = tape; now < tape + length; now++) {
            const int op = now->op;
            const double *a = work + LANES * (op == OP_CONST || op == OP_INPUT ? 0 : now->a);
            const double *b = work + LANES * (op == OP_INPUT || op == OP_OUTPUT ? 0 : now->b);
            double *to = work + LANES * now->to;
            switch (op) {
            case OP_CONST: ALL(constants[now->a]);
            /* Spare lanes repeat a row, or they could hold numbers that are slow to work with. */
            case OP_INPUT:
                ALL(inputs[now->a][(first + (i < used ? i : 0)) * widths[1 + now->a] + now->b]);
            case OP_OUTPUT:
                for (int i = 0; i < used; i++) output[(first + i) * widths[0] + now->b] = a[i];
                break;
            case OP_ADD: ALL(a[i] + b[i]);
            case OP_SUB: ALL(a[i] - b[i]);
            case OP_MUL: ALL(a[i] * b[i]);
            case OP_DIV: ALL(a[i] / b[i]);
            case OP_NEG: ALL(-a[i]);
            case OP_SQ: ALL(a[i] * a[i]);
            case OP_TWICE: ALL(2 * a[i]);
            case OP_INV: ALL(1 / a[i]);
            case OP_SQRT: ALL(sqrt(a[i]));
            case OP_LE: ALL(a[i] <= b[i]);
            case OP_LT: ALL(a[i] < b[i]);
            case OP_FMAX: USED(fmax(a[i], b[i]));
            case OP_EXP: USED(exp(a[i]));
            case OP_LOG: USED(log(a[i]));
            case OP_SIN: USED(sin(a[i]));
            case OP_COS: USED(cos(a[i]));
            case OP_TANH: USED(tanh(a[i]));
            case OP_ASIN: USED(asin(a[i]));
            case OP_ATAN2: USED(atan2(a[i], b[i]));
            case OP_POW:
            case OP_CONSTPOW: USED(pow(a[i], b[i]));
            }
        }
    }
}
