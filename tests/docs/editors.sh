@ layc fmt nbody.lay
ln -s "$ROOT/editors" editors
@ .vim/pack
test -s ~/.vim/pack/lay/start/lay/syntax/lay.vim
