"""What `layc fmt` makes of each construct. In a case, a line of `=>` parts the input from the output."""

import textwrap

from harness import LaycTest


class Style(LaycTest):
    maxDiff = None

    def formats(self, case: str) -> None:
        """Without `=>` the text stays as it is. `A40` stands for a name of 40 letters."""
        text = textwrap.dedent(case).lstrip("\n")
        for letter in "ABC":
            text = text.replace(f"{letter}40", letter.lower() * 40)
        before, _, after = text.partition("=>\n")
        after = after or before
        self.assertEqual(self.layc("fmt -", input=before).stdout, after)
        self.assertEqual(self.layc("fmt -", input=after).stdout, after)

    def test_declarations_on_one_line(self):
        self.formats("""
            import"a.lay";const a=1;const b:f32=- -2;record V{z:list<f32,(a+1)>in(0)..=1 within 1e-3 absolute=1};
            enum E{A,B,}array A,B:f64[ , , ]boundary (periodic,clamp,zero);layout A=aos packed{a,b.c[0]:as u8;_:soa}
            extern type R="R"from"r.hpp"size 8 align 8;fn f(){}fn g(x:mut list<list<i32> >,y:f32[3,3]=0)->f32{return-x;}
            =>
            import "a.lay";

            const a = 1;
            const b: f32 = - -2;

            record V { z: list<f32, (a + 1)> in (0)..=1 within 1e-3 absolute = 1 };
            enum E { A, B, }

            array A, B: f64[,,] boundary(periodic, clamp, zero);

            layout A = aos packed { a, b.c[0]: as u8; _: soa }
            extern type R = "R" from "r.hpp" size 8 align 8;

            fn f() { }

            fn g(x: mut list<list<i32> >, y: f32[3, 3] = 0) -> f32 { return -x; }
            """)

    def test_statements_on_one_line(self):
        self.formats("""
            fast kernel k(){parallel for[i,j],b in x,k in n-1 ..= 0 step-1{if!a{x min = -1;}else if(b){}else{f(z:1);}}
            while a<b&&~c>>1>d{a.b . c(1)[2]+=a?[1]:(2);min=max;;}{a();b();c();}assert(a),"b";}
            =>
            fast kernel k() {
                parallel for [i, j], b in x, k in n - 1..=0 step -1 {
                    if !a { x min= -1; } else if (b) { } else { f(z: 1); }
                }
                while a < b && ~c >> 1 > d { a.b.c(1)[2] += a ? [1] : (2); min = max;; }
                {
                    a();
                    b();
                    c();
                }
                assert (a), "b";
            }
            """)

    def test_braces_indents_and_empty_lines(self):
        self.formats("""

              kernel k(a: i32,
                       b: i32)
            {

            \tif a
                 {
             f(
               a
             ); }


            else { let x
            = 1
            + 2 ; }



                for i in 0..2
                { g(); }

            }

            =>
            kernel k(a: i32, b: i32) {
                if a {
                    f(a);
                } else {
                    let x = 1 + 2;
                }

                for i in 0..2 { g(); }
            }
            """)

    def test_rows_that_the_author_made_stay(self):
        self.formats("""
            record R {
                x: f32, y: f32,

                mass: f32,
            }
            const m = [
                [1, 0],
                [0, 1],
            ];
            const total = 1 + 2
                + A40 + B40
                + C40;
            """)

    def test_long_lines(self):
        self.formats("""
            record R { A40: f32, B40: f32, C40: f32 }
            fn f(A40: f32, B40: f32, C40: f32) -> f32[3] {
                if A40 < B40 && C40 { return 1; }
                if A40 < B40 { return C40; }
                let x = A40 ? B40 : C40;
                let y = A40 ? 1 : B40 ? 2 : C40;
                let z = A40 * B40 * C40 + 1;
                print(A40, B40, C40, 1);
                assert A40 < B40, "C40";
                A40[i, j] = B40.C40;
                A40(1).B40(2).C40(3);
            }
            =>
            record R {
                A40: f32,
                B40: f32,
                C40: f32
            }
            fn f(
                A40: f32,
                B40: f32,
                C40: f32
            ) -> f32[3] {
                if A40 < B40
                        && C40 {
                    return 1;
                }
                if A40 < B40 {
                    return C40;
                }
                let x = A40
                    ? B40
                    : C40;
                let y = A40 ? 1
                    : B40 ? 2
                    : C40;
                let z = A40 * B40
                        * C40
                    + 1;
                print(
                    A40, B40,
                    C40, 1
                );
                assert A40 < B40,
                    "C40";
                A40[i, j] =
                    B40.C40;
                A40(1).B40(2)
                    .C40(3);
            }
            """)

    def test_the_limit_is_120_characters(self):
        fitting = f'fn f() {{ print("{"η" * 99}"); }}\n'
        self.assertEqual(len(fitting), 121)
        self.formats(fitting)
        self.assertEqual(self.layc("fmt -", input=fitting.replace("f()", "ff()")).stdout.count("\n"), 3)

    def test_comments(self):
        self.formats("""
              /// Above.
            fn f( /*n*/a: i32/*m*/) { // why
              // own line
             x = a + // first
             b; // second
                // goes on
              g(a, // one
              b);
              if a { /* nothing */ } // no
              else {
            /*
             * stars
             */
                  /* as
              it was */
              }

            // last

            }
            // end
            =>
            /// Above.
            fn f(/*n*/ a: i32 /*m*/) {  // why
                // own line
                x = a +  // first
                    b;   // second
                         // goes on
                g(
                    a,  // one
                    b
                );
                if a { /* nothing */
                }  // no
                else {
                    /*
                     * stars
                     */
                    /* as
              it was */
                }

                // last
            }
            // end
            """)

    def test_layouts_line_up(self):
        self.formats("""
            layout E=as f32{
            h1.is_muon,h2.is_muon:soa as u1;// hot
            // the rest
            cov[0]:aos;// warm
            _ :aos packed as float(6,16);// cold
            }
            =>
            layout E = as f32 {
                h1.is_muon, h2.is_muon: soa as u1;  // hot
                // the rest
                cov[0]:                 aos;                         // warm
                _:                      aos packed as float(6, 16);  // cold
            }
            """)
