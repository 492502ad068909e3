/* IPOPT loads any library with these four entry points of MA27. They only call back to ma27.py. */

#include <string.h>

void (*ma27_analyse)(int entries, const int *rows, const int *columns);
int (*ma27_factorise)(const double *values); /* the negative eigenvalues, or −1 if singular */
void (*ma27_solve)(double *x);

enum { STATUS = 0, REALS = 4, INTEGERS = 5, NEGATIVE = 14, INFO_SIZE = 20, SINGULAR = -5 };

void ma27id_(int *controls, double *real_controls) {}

void ma27ad_(int *size, int *entries, const int *rows, const int *columns, int *iw, int *liw,
             int *keep, int *iw1, int *steps, int *flag, int *controls, double *real_controls,
             int *info, double *operations) {
    memset(info, 0, sizeof(int) * INFO_SIZE);
    info[REALS] = info[INTEGERS] = *steps = 1; /* the sizes of memory that we do not use */
    ma27_analyse(*entries, rows, columns);
}

void ma27bd_(int *size, int *entries, const int *rows, const int *columns, double *values, int *la,
             int *iw, int *liw, int *keep, int *steps, int *largest_front, int *iw1, int *controls,
             double *real_controls, int *info) {
    memset(info, 0, sizeof(int) * INFO_SIZE);
    *largest_front = 1;
    info[NEGATIVE] = ma27_factorise(values);
    info[STATUS] = info[NEGATIVE] < 0 ? SINGULAR : 0;
}

void ma27cd_(int *size, double *values, int *la, int *iw, int *liw, double *w, int *largest_front,
             double *x, int *iw1, int *steps, int *controls, int *info) {
    ma27_solve(x);
}
