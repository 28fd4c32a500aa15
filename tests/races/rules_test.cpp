// The five uses of a leaf in a parallel loop: programs that keep to each, and their nearest neighbours that do not.
#include <doctest/doctest.h>

#include <initializer_list>

#include "tests/races/checking.hpp"

namespace {

using layc::tests::diagnostics_for;

void accepts(std::initializer_list<std::string> programs) {
    for (const std::string& program : programs)
        CHECK_MESSAGE(diagnostics_for(program).empty(), diagnostics_for(program));
}

void refuses(std::initializer_list<std::string> programs) {
    for (const std::string& program : programs) {
        const std::string text = diagnostics_for(program);
        CHECK_MESSAGE(text.find("error: data race on") != std::string::npos, program, "\n", text);
    }
}

TEST_CASE("each leaf is judged on its own") {
    accepts({
        "parallel for i in 0..n { a[i] = b[keys[i]] + b[0] + len(a); }",
        "parallel for p in ps { for q in ps { p.vel += q.pos - p.pos; } }",
        "parallel for [i] in ps { let q = ps[keys[i]]; ps[i].pos.x = q.pos.y; }",
        "parallel for [i] in ps { var q = ps[keys[i]]; q.pos.y += 1; ps[i].pos.x = q.pos.y; }",
        "var v = Vec(1, 2); parallel for x in keys { v.x += x * v.y; }",
        "var v = Vec(1, 2); parallel for x in keys { v.x += x; v.y max= x; }",
        "parallel for [i] in a { var t = a[i]; t = t * 2; var row: i64[4]; row[i % 4] = t; a[i] = sum(row); }",
    });
    refuses({
        "parallel for p in ps { for q in ps { p.pos += q.pos; } }",
        "parallel for i in 1..n { ps[i] = ps[i - 1]; }",
        "parallel for i in 1..n { ps[i].slots[0] = ps[i - 1].slots[k]; }",
    });
}

TEST_CASE("a leaf is owned if every access has the loop's indices in the same positions") {
    accepts({
        "parallel for i in 0..n { for j in 0..n { m[i, j] = m[i, keys[j]] + 1; } }",
        "parallel for j in 0..n { for i in 1..n { m[i, j] = m[i - 1, j] * 2; } }",
        "parallel for [i, j] in m { m[j, i] = m[j, i] * 2; }",
        "parallel for i in 0..n, l in 0..n { for j in 1..n { cube[i, j, l] = cube[i, j - 1, l]; } }",
        "parallel for i in 0..w { a[i] = a[i] * 2; }",
        "parallel for i in 0..u { a[i] = a[i64(i)] * 2; }",
        "parallel for i in 0..size { a[i] = a[i] * 2; }",
        "parallel for i in n - 1..=0 step -1 { a[i] = a[i] * 2; }",
        "parallel for i in w..=0 step -3 { a[i] = a[i] * 2; }",
        "parallel for i in k..=n { a[i] = a[i] * 2; }",
        "parallel for i in 0..u step 7 { a[i] = a[i] * 2; }",
        "parallel for i in 0..size step 3 { a[i] = a[i] * 2; }",
        "parallel for [i], x in a { x = a[i] * 2; a[i] += x; x max= 3; }",
        "parallel for i in 0..n { var at = i; a[at] = a[i] * 2; }",
        "parallel for s in 0..4 { ps[k].slots[s] = ps[0].slots[s] * 2; }",
        "var t: i64[8]; parallel for i in 0..8 { t[i] = t[i] * 2 + i; } a[0] = t[k];",
        "var t: i64[8]; parallel for x in t { x = k; } a[0] = t[k];",
        "var t: i64[3, 3]; parallel for [i, j] in t { t[i, j] = i * j; } a[0] = t[k, k];",
    });
    refuses({
        "parallel for [i, j] in m { m[i, j] = m[j, i]; }",
        "parallel for i in 0..n, j in 0..n { a[i] = a[i] * 3 + j; }",
        "parallel for i in 0..n { parallel for j in 1..n { m[i, j] = m[i, j - 1]; } }",
        "parallel for i in 0..n { for j in 0..n { a[j] = a[j] * i; } }",
        "parallel for x in a { x = a[0]; }",
        "parallel for t in keys { a[t] = a[t] * 3; }",
        "parallel for i in 0..n { a[u8(i)] = a[u8(i)] * 3; }",
        "parallel for i in 0..n { a[u32(i)] = a[u32(i)] * 3; }",
        "parallel for i in 0..n { a[i64(f32(i))] = a[i64(f32(i))] * 3; }",
        "parallel for i in 0..n { var at = i; if keys[i] > 0 { at = 0; } a[at] = a[at] * 2; }",
        "parallel for i in 0..n { var at = i; while a[at] > 0 { a[at] = 0; at += 1; } }",
    });
}

TEST_CASE("a leaf is owned if reasoning on the bounds shows it") {
    accepts({
        "parallel for i in 0..n { a[i + k] = a[k + i] * 2; }",
        "parallel for i in 0..n { a[n - 1 - i] = a[n - 1 - i] * 2; }",
        "parallel for i in 0..n { a[2 * i] = a[2 * i + 1]; }",
        "parallel for i in 0..w { a[3 * i] = a[3 * i + 1] + a[3 * i + 2]; }",
        "parallel for i in 0..u { a[i << 1] = a[(i << 1) + 1]; }",
        "parallel for i in 0..n { a[i << 1] = a[i << 1 | 1]; }",
        "parallel for i in 0..n { a[i + n] = a[i] + a[i + n]; }",
        "parallel for i in 0..n { for x in 0..8 { a[8 * i + x] = a[8 * i + 7 - x]; } }",
        "parallel for i in 0..n, x in 0..8 { a[8 * i + x] = a[8 * i + x] * 2; }",
        "parallel for i in 0..n { for x in 8 * i..min(8 * i + 8, k) { a[x] = a[x] * 2; } }",
        "parallel for i in 0..n step 8 { for x in i..i + 8 { a[x] = a[x] * 2; } }",
        "parallel for i in 0..n step 8, j in 0..n step 8 { for y in 0..8, x in 0..8 { m[i+y, j+x] = m[i+x, j+y]; } }",
        "parallel for i in 0..n, j in 0..k { a[i * k + j] = a[i * k + j] * 2; }",
        "parallel for j in 0..k { for i in 1..n { a[i * k + j] = a[(i - 1) * k + j]; } }",
        "parallel for i in 0..w { for j in 1..w { a[i * w + j] = a[i * w + j - 1]; } }",
        "parallel for i in 0..n, j in 0..k, l in 0..k { a[(i * k + j) * k + l] *= 2; }",
        "parallel for i in 0..n { for x in i * k..(i + 1) * k { a[x] = a[x] * 2; } }",
        "parallel for i in 0..n { m[i / 8, i % 8] = m[i / 8, i % 8] * 2; }",
        "parallel for i in 0..n * k { m[i / k, i % k] = m[i / k, i % k] * 2; }",
        "parallel for i in k + 1..n { for j in k..n { m[i, j] -= m[i, k] * m[k, j]; } }",
        "parallel for i in k + 1..n, j in k + 1..n { m[i, j] -= m[i, k] * m[k, j]; }",
        "parallel for i in 0..k { a[i] -= a[k] * m[i, k]; }",
        "parallel for i in 0..n { if i != k { for j in 0..n { m[i, j] -= m[k, j]; } } }",
        "parallel for i in 0..n { if i == k { continue; } a[i] -= a[k]; }",
        "parallel for i in 0..n { for j in 0..i { m[i, j] = m[j, i]; } }",
        "parallel for i in 0..n, j in i + 1..n { let t = m[i, j]; m[i, j] = m[j, i]; m[j, i] = t; }",
        "parallel for i in 0..n / 2 { let t = a[i]; a[i] = a[n - 1 - i]; a[n - 1 - i] = t; }",
        "parallel for i in 0..len(a) / 2 { a[i] = a[len(a) - 1 - i]; }",
        "var half = n; while half > 1 { half /= 2; parallel for i in 0..half { a[i] += a[i + half]; } }",
        "parallel for i in k..n step 2 { a[i] = a[i - 1] + a[i + 1]; }",
        "parallel for i in 1..w step 2 { a[i] = a[i - 1] + a[i + 1]; }",
        "parallel for i in 1..n, j in 1 + (i + k) % 2..n step 2 { m[i, j] = m[i - 1, j] + m[i + 1, j] + m[i, j - 1]; }",
        "parallel for i in 1..n, j in 1..n { if (i + j) % 2 == k { m[i, j] = m[i - 1, j] + m[i, j + 1]; } }",
        "parallel for i in max(1, k - n)..min(k, n) { m[i, k - i] = m[i - 1, k - i] + m[i, k - i - 1]; }",
        "parallel for i in 0..n { m[i, 0] = m[i, n - 2]; m[i, n - 1] = m[i, 1]; }",
    });
    refuses({
        "parallel for i in 1..n { a[i] = a[i - 1]; }",
        "parallel for i in 0..n { a[i] = a[i + k]; }",
        "parallel for i in 0..n { a[i] = a[n - 1 - i]; }",
        "parallel for i in 0..n { a[i] = a[(i + 1) % n]; }",
        "parallel for i in 0..n { a[i] = a[min(i + 1, n - 1)]; }",
        "parallel for i in 0..n { a[2 * i] = a[2 * i + 2]; }",
        "parallel for i in 0..n { a[2 * i] = a[3 * i]; }",
        "parallel for i in 0..n { a[i / 2] = a[i / 2] * 3; }",
        "parallel for i in 0..n { a[i | 1] = a[i | 1] * 3; }",
        "parallel for i in 0..n { a[i % k] = a[i % k] * 3; }",
        "parallel for i in 0..n { a[i * k] = a[i * k] * 3; }",
        "parallel for i in -n..n { a[i * i] = a[i * i] * 3; }",
        "parallel for i in 0..=n { a[i + n] = a[i]; }",
        "parallel for i in 0..n { for x in 0..=8 { a[8 * i + x] *= 2; } }",
        "parallel for i in 0..n { for j in 0..=k { a[i * k + j] *= 2; } }",
        "parallel for i in 0..n { for j in 0..n { a[i * k + j] *= 2; } }",
        "parallel for j in 0..k { for i in 1..n { a[i * k + j] = a[(i - 1) * k + j + 1]; } }",
        "parallel for i in 0..n, j in 0..n { a[i + j] *= 2; }",
        "parallel for i in k..n { for j in 0..n { m[i, j] -= m[k, j]; } }",
        "parallel for [i, j] in m { m[i, j] = min(m[i, j], m[i, k] + m[k, j]); }",
        "parallel for i in 0..n { if i != k + 1 { a[i] -= a[k]; } }",
        "parallel for i in 0..n step 2 { a[i] = a[i + 2]; }",
        "parallel for i in 1..n, j in 1..n { if (i + j) % 2 == k { m[i, j] = m[i - 1, j - 1]; } }",
        "parallel for i in 0..n { for e in keys[i]..keys[i + 1] { a[e] *= 2; } }",
    });
}

TEST_CASE("a leaf is accumulated if one operator updates it") {
    accepts({
        "var t = 0; parallel for x in keys { t += x; if x > 0 { t -= 1; } } a[0] = t;",
        "var p = 0; var q = 0; var r = 0; parallel for x in keys { p &= x; q |= x; r ^= x; }",
        "var found = false; parallel for x in keys { found |= x == k; }",
        "parallel for x in keys { a[x] += 1; a[0] -= 1; b[x] min= x; m[x, x] max= 1; }",
        "var bins: i64[8]; parallel for x in keys { bins[x] += 1; } a[0] = bins[k];",
        "var v = Vec(0, 0); parallel for p in ps { v += p.pos; }",
        "parallel for i in 0..n, j in 0..i { ps[i].vel += ps[j].pos; ps[j].vel -= ps[i].pos; }",
        "parallel for i in 0..n { a[i] = 0; parallel for j in 0..n { a[i] += m[i, j]; } a[i] *= 2; }",
        "parallel for x in keys { ps[x].level += 1; ps[0].slots[x] += 1; }",
    });
    refuses({
        "var t = 0; parallel for x in keys { t = t + x; }",
        "var t = 1; parallel for x in keys { t *= x; }",
        "var t = 0; parallel for x in keys { t += x; t max= 0; }",
        "var t = 0; parallel for [i] in a { t += 1; a[i] = t; }",
        "var t = 0; parallel for x in keys { t += t; }",
        "var t = 0; parallel for x in keys { if x > t { t max= x; } }",
        "parallel for x in keys { a[x] *= 2; }",
        "parallel for x in keys { a[x] <<= 1; }",
        "parallel for x in keys { a[x] |= 1; a[x + 1] &= 2; }",
        "parallel for x in keys { if a[x] < 9 { a[x] += 1; } }",
        "parallel for i in 0..n { var t = 0; parallel for j in 0..n { t += 1; m[i, j] = t; } }",
    });
}

TEST_CASE("an array's leaf is scattered if it is only written") {
    accepts({
        "parallel for t in keys { a[t] = t; a[0] = 1; }",
        "parallel for t in keys { ps[t].pos = ps[0].vel; }",
        "parallel for [i, j] in m { a[i] = j; }",
    });
    refuses({
        "parallel for t in keys { if a[t] == 0 { a[t] = 1; } }",
        "parallel for t in keys { a[t] += 1; a[0] = 0; }",
        "var last = 0; parallel for t in keys { last = t; } a[0] = last;",
        "var seen: bool[8]; parallel for t in keys { seen[t] = true; } a[0] = i64(seen[k]);",
    });
}

TEST_CASE("an array is appended to if it is only pushed to") {
    accepts({
        "parallel for t in keys { if t > 0 { a.push(t); a.push(-t); } else { b.push(t); } }",
        "parallel for [i, j] in m { ps.push(Particle(pos: Vec(i, j))); }",
        "let before = len(a); parallel for i in 0..len(a) { a.push(before + i); }",
    });
    refuses({
        "parallel for t in keys { a.push(len(a)); }",
        "parallel for t in keys { a.push(a[0]); }",
        "parallel for t in keys { a.push(t); a[0] = 1; }",
        "parallel for t in keys { ps.push(Particle()); ps[0].pos.x += 1; }",
        "parallel for t in keys { a.pop(); }",
        "parallel for t in keys { a.clear(); }",
        "parallel for t in keys { a.resize(t); }",
    });
}

TEST_CASE("a list is one leaf, which is read, owned or only pushed to") {
    accepts({
        "parallel for v in g { for to in v.links { g[to].id += len(g[to].links); } }",
        "parallel for v in g { v.inbox.clear(); for to in v.links { v.inbox.push(g[to].links[0]); } }",
        "parallel for v in g { v.id = v.links.pop(); v.links.resize(k); v.inbox = v.links; }",
        "parallel for v in g { for to in v.links { g[to].inbox.push(v.id); } }",
        "parallel for x in keys { g[x].rows[x].push(Vec(x, x)); }",
        "parallel for i in 0..n { g[2 * i] = g[2 * i + 1]; }",
        "parallel for s in 0..2 { g[k].rows[s].pop(); }",
        "parallel for v in g { h.push(v); v.links.clear(); }",
        "parallel for v in g { parallel for x in keys { v.links.push(x); } v.id = len(v.links); }",
        "parallel for v in g { parallel for [s], to in v.links { to += 1; v.inbox[s] = to; } }",
    });
    refuses({
        "parallel for v in g { for to in v.links { g[to].links.push(v.id); } }",
        "parallel for x in keys { if len(g[x].links) < 4 { g[x].links.push(x); } }",
        "parallel for x in keys { g[x].links.clear(); }",
        "parallel for x in keys { g[x].links.pop(); }",
        "parallel for x in keys { g[x].links.resize(1); }",
        "parallel for x in keys { g[x].links[0] = 1; }",
        "parallel for x in keys { g[x].links[0] += 1; }",
        "parallel for [i], x in keys { g[x] = h[i]; }",
        "parallel for i in 1..n { g[i].rows[0][0].x = g[i - 1].rows[0][0].y; }",
        "parallel for s in 1..n { g[k].links[s] = g[k].links[s - 1]; }",
        "parallel for s in 0..n { g[k].links[s] = 1; g[k].links.push(s); }",
        "parallel for x in keys { h.push(g[x]); h[0].links.push(x); }",
    });
}

TEST_CASE("the checker follows calls") {
    accepts({
        "parallel for p in ps { p.advance(); }",
        "parallel for i in 0..n { twice(a[i]); b[i] = get(keys, i + 1); }",
        "var t = 0; parallel for x in keys { count(t); count(a[x]); }",
        "parallel for i in k..n step 2 { if a[i] > a[i + 1] { exchange(a, i, i + 1); } }",
        "parallel for i in 0..n, j in 0..k { twice(a[flat(i, j, k)]); }",
    });
    refuses({
        "parallel for i in 0..n { a[i] = get(a, i + 1); }",
        "var t = 1; parallel for x in keys { twice(t); }",
        "parallel for x in keys { ps[x].advance(); b[x] = ps[x].pos.x; }",
        "parallel for i in 0..n { exchange(a, i, i + 1); }",
    });
}

}  // namespace
