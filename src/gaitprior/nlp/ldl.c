/* A multifrontal L·D·Lᵀ factorisation without pivoting. fronts.py plans all of its memory.
 *
 * Dense blocks are stored by column, with columns padded to a multiple of 8 rows. Only their lower
 * triangles mean anything: the tiles read and write a little beyond, where nothing is kept. */

#include <math.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX512F__)
enum { WIDTH = 8 };
#elif defined(__AVX__)
enum { WIDTH = 4 };
#else
enum { WIDTH = 2 };
#endif
enum { COLUMNS = 6, TALL = 2 }; /* a tile of TALL × COLUMNS vectors stays in registers */
enum { DEPTH = 128 };            /* and so many columns of its rows in the first cache */

enum { SINGULAR = -1, TOO_NEGATIVE = -2 };

typedef double Vector __attribute__((vector_size(8 * WIDTH), aligned(8), may_alias));
typedef int64_t Index;

typedef struct {
    Index first, pivots, border; /* it eliminates these unknowns, and updates so many later ones */
    Index rows;                  /* where its border starts in `rows` and in `places` */
    Index panel, update;         /* where its columns of L, and its update, start */
    Index entries, end;          /* its range of the matrix's entries */
    Index most;                  /* the negative pivots that there may be, up to its last */
    Index child, sibling;        /* its first child, and its parent's next; −1 is none */
} Front;

static Index padded(Index rows) { return (rows + 7) / 8 * 8; }

/* c = (keep ? c : 0) − a·bᵀ, for `tall` vectors of a's rows and `columns` of b's. */
static inline __attribute__((always_inline)) void
tile(double *c, Index c_step, const Vector *a, const double *b, Index step, Index depth,
     const int tall, Index columns, int keep) {
    Vector sum[COLUMNS][TALL] = {0};
    for (Index k = 0; k < depth; k++, a += TALL, b += step)
        _Pragma("GCC unroll 6") for (int j = 0; j < COLUMNS; j++)
            _Pragma("GCC unroll 2") for (int i = 0; i < tall; i++)
                sum[j][i] -= a[i] * b[j];
    _Pragma("GCC unroll 6") for (int j = 0; j < COLUMNS; j++)
        _Pragma("GCC unroll 2") for (int i = 0; i < tall; i++)
            if (j < columns) {
                Vector *to = (Vector *)(c + j * c_step) + i;
                if (keep) sum[j][i] += *to;
                *to = sum[j][i];
            }
}

/* The same for the lower triangle of c's columns from `from` to `to`. */
static void subtract(double *c, Index c_step, const double *a, const double *b, Index step,
                     Index depth, Index rows, Index from, Index to, int keep) {
    Vector packed[DEPTH * TALL] __attribute__((aligned(64)));
    for (; depth > 0; depth -= DEPTH, a += DEPTH * step, b += DEPTH * step, keep = 1) {
        const Index deep = depth < DEPTH ? depth : DEPTH;
        for (Index i = from / WIDTH * WIDTH, high; i < rows; i += high) {
            high = rows - i > (TALL - 1) * WIDTH ? TALL * WIDTH : WIDTH;
            for (Index k = 0; k < deep; k++)
                memcpy(packed + k * TALL, a + k * step + i, sizeof(Vector[TALL]));
            for (Index j = from; j < to && j < i + high; j += COLUMNS)
                if (high == WIDTH)
                    tile(c + j * c_step + i, c_step, packed, b + j, step, deep, 1, to - j, keep);
                else
                    tile(c + j * c_step + i, c_step, packed, b + j, step, deep, TALL, to - j, keep);
        }
    }
}

/* Turns a range of a front's columns into L, with 1/D on the diagonal, and leaves L·D in `scaled`.
 * Each negative pivot uses up one that is `allowed`. Halving keeps what is read again in the cache. */
static Index eliminate(double *panel, double *scaled, Index rows, Index from, Index to,
                       Index *allowed) {
    const Index step = padded(rows);
    if (to - from > COLUMNS) {
        const Index half = (to - from + 2 * COLUMNS - 1) / (2 * COLUMNS) * COLUMNS;
        const Index fault = eliminate(panel, scaled, rows, from, from + half, allowed);
        if (fault) return fault;
        subtract(panel, step, panel + from * step, scaled + from * step, step, half, rows,
                 from + half, to, 1);
        return eliminate(panel, scaled, rows, from + half, to, allowed);
    }
    for (Index j = from; j < to; j++) {
        double *column = panel + j * step, *copy = scaled + j * step, inverse = 1 / column[j];
        if (!isfinite(inverse) || inverse == 0) return SINGULAR;
        if (inverse < 0 && --*allowed < 0) return TOO_NEGATIVE;
        _Pragma("omp simd") for (Index i = j + 1; i < rows; i++) {
            copy[i] = column[i];
            column[i] *= inverse;
        }
        column[j] = inverse;
        for (Index k = j + 1; k < to; k++) {
            double *later = panel + k * step, factor = copy[k];
            _Pragma("omp simd") for (Index i = k; i < rows; i++) later[i] -= column[i] * factor;
        }
    }
    return 0;
}

/* Adds those columns of the children's updates that fall in a range of the front's, to `block`. */
static void gather(const Front *fronts, const Front *front, const int *places, const double *work,
                   double *block, Index step, Index from, Index to) {
    for (Index c = front->child; c >= 0; c = fronts[c].sibling) {
        const int *place = places + fronts[c].rows;
        const double *update = work + fronts[c].update;
        const Index size = fronts[c].border;
        for (Index j = 0; j < size && place[j] < to; j++, update += padded(size))
            if (place[j] >= from) {
                double *column = block + (place[j] - from) * step;
                for (Index i = j; i < size; i++) column[place[i] - from] += update[i];
            }
    }
}

/* The number of negative eigenvalues, or else why the factorisation stopped. */
Index ldl_factorise(const Front *fronts, int count, const int *places, const int *sources,
                    const int *targets, const double *values, double *factor, double *work) {
    Index negative = 0;
    for (const Front *front = fronts; front < fronts + count; front++) {
        const Index pivots = front->pivots, border = front->border, rows = pivots + border;
        const Index step = padded(rows);
        double *panel = factor + front->panel, *update = work + front->update;
        memset(panel, 0, sizeof(double) * step * pivots);
        for (Index e = front->entries; e < front->end; e++) panel[targets[e]] += values[sources[e]];
        gather(fronts, front, places, work, panel, step, 0, pivots);
        Index allowed = front->most - negative;
        const Index fault = eliminate(panel, work, rows, 0, pivots, &allowed);
        if (fault) return fault;
        negative = front->most - allowed;
        subtract(update, padded(border), panel + pivots, work + pivots, step, pivots, border, 0,
                 border, 0);
        gather(fronts, front, places, work, update, padded(border), pivots, rows);
    }
    return negative;
}

/* Solves in place, in the order of elimination. */
void ldl_solve(const Front *fronts, int count, const int *rows, const double *factor, double *x,
               double *own) {
    for (int pass = 0; pass < 2 * count; pass++) {
        const Front *front = fronts + (pass < count ? pass : 2 * count - 1 - pass);
        const Index pivots = front->pivots, size = pivots + front->border, step = padded(size);
        const int *row = rows + front->rows;
        memcpy(own, x + front->first, sizeof(double) * pivots);
        for (Index i = pivots; i < size; i++) own[i] = x[row[i - pivots]];
        if (pass < count) {
            for (Index j = 0; j < pivots; j++) {
                const double *column = factor + front->panel + j * step, known = own[j];
                _Pragma("omp simd") for (Index i = j + 1; i < size; i++) own[i] -= column[i] * known;
                own[j] *= column[j];
            }
            for (Index i = pivots; i < size; i++) x[row[i - pivots]] = own[i];
        } else
            for (Index j = pivots - 1; j >= 0; j--) {
                const double *column = factor + front->panel + j * step;
                double sum = 0;
                _Pragma("omp simd reduction(+ : sum)")
                for (Index i = j + 1; i < size; i++) sum += column[i] * own[i];
                own[j] -= sum;
            }
        memcpy(x + front->first, own, sizeof(double) * pivots);
    }
}
