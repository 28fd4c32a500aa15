static const uniform float dt = 0.0001f;
static const uniform float eps2 = 0.01f;

export void kernel(uniform float x[], uniform float y[], uniform float z[], uniform float vx[], uniform float vy[],
                   uniform float vz[], const uniform float mass[], uniform int count) {
    foreach (i = 0 ... count) {
        const float own_x = x[i], own_y = y[i], own_z = z[i];
        float sum_x = vx[i], sum_y = vy[i], sum_z = vz[i];
        for (uniform int other = 0; other < count; ++other) {
            const float dx = x[other] - own_x, dy = y[other] - own_y, dz = z[other] - own_z;
            const float r2 = eps2 + dx * dx + dy * dy + dz * dz;
            const float scale = mass[other] * dt * rsqrt(r2 * r2 * r2);
            sum_x += dx * scale;
            sum_y += dy * scale;
            sum_z += dz * scale;
        }
        vx[i] = sum_x;
        vy[i] = sum_y;
        vz[i] = sum_z;
    }
}
