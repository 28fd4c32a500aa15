/* migrate: --array P --trust update --trust sort */
struct body { double x, y; } P[4];
void update(struct body *, double *), sort(void *, int (*)(const void *, const void *));

static int peeking(const void *a, const void *b) { return (a < b) + (int) P[0].x; }

int main(void) {
    double y = 0;
    update(&P[1], &y);
    update(&P[1], &P[1].y); /* refused: also a pointer into a column */
    sort(P, peeking); /* refused: 'peeking' uses the array itself */
    return 0;
}
