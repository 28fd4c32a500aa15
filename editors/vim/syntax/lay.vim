if exists('b:current_syntax')
    finish
endif

let s:cpoptions = &cpoptions
set cpoptions&vim

syntax case match
syntax sync fromstart

syntax keyword layKeyword array as const extern fn import in kernel let mut parallel record var
syntax keyword layStatement assert break continue return
syntax keyword layConditional if else
syntax keyword layRepeat for while
syntax keyword layBoolean true false

" Any of these is an ordinary name after a dot, and where it is declared.
let s:undeclared = '\%(\.\@1<!\.\|\<\%(fn\|kernel\|let\|var\|const\)\s\+\)\@20<!'
function! s:Words(group, words, after) abort
    execute printf('syntax match %s /\<%s\%%(%s\)\>\%%(%s\)\@=/', a:group, s:undeclared,
                \ join(split(a:words), '\|'), a:after)
endfunction

call s:Words('layType', 'bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64', '')
call s:Words('layConstant', 'pi inf nan', '\%(:\)\@!')

let s:builtins = 'abs min max clamp mod popcount floor ceil round trunc sqrt rsqrt fma copysign isnan isinf exp log pow'
let s:builtins .= ' sin cos tan asin acos atan atan2 sinh cosh tanh dot sum len random print swap copy push pop clear'
let s:builtins .= ' resize'
execute 'syntax match layBuiltin /\<\%(\<\%(fn\|kernel\)\s\+\)\@20<!\%(' . join(split(s:builtins), '\|') . '\)\ze\s*(/'

syntax match layNumber /\<\%(0[xX][0-9a-fA-F_]\+\|\d[0-9_]*\%(\.\d[0-9_]*\)\?\%([eE][+-]\?\d[0-9_]*\)\?\)\>/
syntax region layString start=/"/ skip=/\\./ end=/"\|$/ contains=layStringEscape
syntax match layStringEscape /\\[nt"\\]/ contained

" Words that are keywords in one place each. Most stand right after an operand, where no name can.
let s:takes_operand = 'array\|as\|assert\|const\|fn\|for\|if\|in\|kernel\|layout\|let\|mut\|record\|return\|var\|while'
let s:after_operand = '\%(\%([0-9A-Za-z_)"\]]\|\S>\)\s\+\)\@40<=\%(\<\%(' . s:takes_operand . '\)\s\+\)\@40<!'
let s:infix = '\%(step\|within\|from\|size\|align\)\>'
execute 'syntax match layContextual /\<' . s:after_operand . s:infix . '/ nextgroup=layOperand skipwhite'
execute 'syntax match layContextual /\<' . s:infix . '\ze\s\+[0-9"]/'
execute 'syntax match layContextual /\<' . s:after_operand . '\%(absolute\>\|\%(min\|max\)\s*==\@!\)/'
execute 'syntax match layOperand /' . s:infix . '/ contained'
execute 'syntax match layContextual /\<' . s:after_operand . 'boundary\>/ nextgroup=layBoundary,layAxes skipwhite'
syntax match layContextual /\<boundary\ze\s\+\%(periodic\|zero\|clamp\)\>/ nextgroup=layBoundary skipwhite
syntax match layBoundary /\<\%(periodic\|zero\|clamp\)\>/ contained
syntax region layAxes start=/(/ end=/)/ contained contains=layBoundary,@layComments
syntax match layContextual /\<fast\ze\_s\+kernel\>/
syntax match layContextual /\<enum\ze\s\+\h\w*\_s*[{/]/
syntax match layContextual /\<\%(\<extern\s\+\)\@20<=type\>/ nextgroup=layOperand skipwhite
syntax match layType /\<\%(\%(:\|->\|\<mut\)\s*\)\@20<=list\ze\s*<\s*\h\w*\s*[,<>[]/

" In a layout, options follow the `=` and each `:`. Whatever else is there names arrays, fields and values.
syntax region layLayout matchgroup=layKeyword start=/\<layout\>/ matchgroup=NONE end=/;\|}\@1<=/
            \ contains=layOptions,layLines,@layComments
syntax region layOptions start=/[=:]/ end=/\ze[;{}]/ contained contains=layOption,layAs,layArguments,@layComments
syntax region layLines start=/{/ end=/}/ contained contains=layOptions,layArguments,@layComments
syntax region layArguments start=/[[(]/ end=/[])]/ contained
            \ contains=layArguments,layNumber,layBuiltin,layConstant,layType,layAll,@layComments
syntax keyword layOption contained auto aos soa aosoa packed sorted row_major column_major dims pad tiled diagonal
syntax keyword layOption contained morton bricks fold order sliced streaming inferred bits split whole inline
syntax match layAll /\%(\<inline\s*(\s*\)\@20<=all\>/ contained
syntax keyword layAs contained as nextgroup=layStorage skipwhite skipempty
syntax match layStorage /\<\%([iu]\d\+\|f16\|bf16\|f32\|f64\|float\|fixed\|offset\|codec\)\>/ contained

syntax match layComment "//.*" contains=@Spell
syntax match layDocComment "////\@!.*" contains=@Spell
syntax region layComment start="/\*" end="\*/" contains=@Spell
syntax cluster layComments contains=layComment,layDocComment

highlight default link layKeyword Keyword
highlight default link layContextual Keyword
highlight default link layAs Keyword
highlight default link layStatement Statement
highlight default link layConditional Conditional
highlight default link layRepeat Repeat
highlight default link layBoolean Boolean
highlight default link layType Type
highlight default link layStorage Type
highlight default link layConstant Constant
highlight default link layBoundary Constant
highlight default link layOption Constant
highlight default link layAll Constant
highlight default link layBuiltin Function
highlight default link layNumber Number
highlight default link layString String
highlight default link layStringEscape SpecialChar
highlight default link layComment Comment
highlight default link layDocComment SpecialComment

let b:current_syntax = 'lay'
let &cpoptions = s:cpoptions
