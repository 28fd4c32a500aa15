if exists('b:did_indent')
    finish
endif
let b:did_indent = 1

setlocal indentexpr=LayIndent(v:lnum) indentkeys=0{,0},0),0],!^F,o,O
let b:undo_indent = 'setlocal indentexpr< indentkeys<'

function! s:IsText(line, column) abort
    return synIDattr(synID(a:line, a:column, 0), 'name') =~# 'Comment\|String'
endfunction

" The position of the bracket that is open at this one, or [0, 0].
function! s:Opening(line, column) abort
    call cursor(a:line, a:column)
    return searchpairpos('[[({]', '', '[])}]', 'bW', {-> s:IsText(line('.'), col('.'))})
endfunction

" The line on which a statement began, if this one goes on with an operator.
function! s:StatementLine(line) abort
    let line = a:line
    while line > 1 && s:Continues(line)
        let line = prevnonblank(line - 1)
    endwhile
    return line
endfunction

function! s:Continues(line) abort
    return getline(a:line) =~# '^\s*\%([-+*/%^&|?:]\|&&\|||\|<<\|>>\|[<>]=\?\|[=!]=\)\s'
endfunction

function! LayIndent(line) abort
    let text = getline(a:line)
    let above = prevnonblank(a:line - 1)
    if text !~# '^\s*/[/*]' && s:IsText(a:line, 1) && text !~# '^"'
        return text =~# '^\s*\*' && getline(above) =~# '^\s*/\*' ? indent(above) + 1 : indent(above)
    endif

    let [line, column] = s:Opening(a:line, 1)
    let is_block = line > 0 && getline(line)[column - 1] ==# '{'
    let outer = line == 0 ? -shiftwidth() : indent(is_block ? s:StatementLine(line) : line)
    if text =~# '^\s*[])}]'
        return max([outer, 0])
    endif
    let is_nested = s:Continues(a:line) && (line == 0 || is_block || getline(line) =~# '[[(]\s*$')
    return outer + shiftwidth() * (is_nested ? 2 : 1)
endfunction
