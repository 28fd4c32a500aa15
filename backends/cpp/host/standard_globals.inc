// What the standard headers declare in the global namespace, less the families that names.cpp knows by their form.
R"(
FILE PTHREAD_MUTEX_ADAPTIVE_NP PTHREAD_MUTEX_DEFAULT PTHREAD_MUTEX_ERRORCHECK PTHREAD_MUTEX_ERRORCHECK_NP
PTHREAD_MUTEX_FAST_NP PTHREAD_MUTEX_NORMAL PTHREAD_MUTEX_RECURSIVE PTHREAD_MUTEX_RECURSIVE_NP PTHREAD_MUTEX_ROBUST
PTHREAD_MUTEX_ROBUST_NP PTHREAD_MUTEX_STALLED PTHREAD_MUTEX_STALLED_NP PTHREAD_MUTEX_TIMED_NP PTHREAD_PRIO_INHERIT
PTHREAD_PRIO_NONE PTHREAD_PRIO_PROTECT PTHREAD_RWLOCK_DEFAULT_NP PTHREAD_RWLOCK_PREFER_READER_NP
PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP PTHREAD_RWLOCK_PREFER_WRITER_NP a64l abort abs access acct acos acosf acosh
acoshf acoshl acosl adjtime alarm aligned_alloc arc4random arc4random_buf arc4random_uniform asctime asctime_r asin
asinf asinh asinhf asinhl asinl asprintf at_quick_exit atan atan2 atan2f atan2l atanf atanh atanhf atanhl atanl atexit
atof atoi atol atoll basename bcmp bcopy bind_textdomain_codeset bindtextdomain brk bsearch btowc bzero c16rtomb
c32rtomb c8rtomb cabs calloc canonicalize canonicalize_file_name canonicalizef canonicalizel carg cbrt cbrtf cbrtl ceil
ceilf ceill cexp chdir chmod chown chroot cimag clearenv clearerr clearerr_unlocked clock clock_adjtime
clock_getcpuclockid clock_getres clock_gettime clock_nanosleep clock_settime clog clone close close_range closefrom
confstr conj copy_file_range copysign copysignf copysignl cos cosf cosh coshf coshl cosl cpow creal creat crypt csqrt
ctermid ctime ctime_r cuserid daddl daemon daylight dcgettext dcngettext ddivl dfmal dgettext difftime div dmull
dngettext dprintf drand48 drand48_data drand48_r drem dremf dreml dsqrtl dsubl dup dup2 dup3 duplocale dysize eaccess
ecvt ecvt_r endusershell environ erand48 erand48_r erf erfc erfcf erfcl erff erfl euidaccess execl execle execlp execv
execve execveat execvp execvpe exit exp exp10 exp10f exp10l exp2 exp2f exp2l expf expl explicit_bzero expm1 expm1f
expm1l fabs fabsf fabsl faccessat fadd faddl fchdir fchown fchownat fclose fcloseall fcntl fcvt fcvt_r fd_mask fd_set
fdatasync fdim fdimf fdiml fdiv fdivl fdopen feclearexcept fedisableexcept feenableexcept fegetenv fegetexcept
fegetexceptflag fegetmode fegetround feholdexcept feof feof_unlocked feraiseexcept ferror ferror_unlocked fesetenv
fesetexcept fesetexceptflag fesetmode fesetround fetestexcept fetestexceptflag feupdateenv fexecve fflush
fflush_unlocked ffma ffmal ffs ffsl ffsll fgetc fgetc_unlocked fgetpos fgetpos64 fgets fgets_unlocked fgetwc
fgetwc_unlocked fgetws fgetws_unlocked fileno fileno_unlocked finite finitef finitel flockfile floor floorf floorl fma
fmaf fmal fmax fmaxf fmaximum fmaximum_mag fmaximum_mag_num fmaximum_mag_numf fmaximum_mag_numl fmaximum_magf
fmaximum_magl fmaximum_num fmaximum_numf fmaximum_numl fmaximumf fmaximuml fmaxl fmaxmag fmaxmagf fmaxmagl fmemopen fmin
fminf fminimum fminimum_mag fminimum_mag_num fminimum_mag_numf fminimum_mag_numl fminimum_magf fminimum_magl
fminimum_num fminimum_numf fminimum_numl fminimumf fminimuml fminl fminmag fminmagf fminmagl fmod fmodf fmodl fmul fmull
fopen fopen64 fopencookie fork fpathconf fprintf fputc fputc_unlocked fputs fputs_unlocked fputwc fputwc_unlocked fputws
fputws_unlocked fread fread_unlocked free freelocale freopen freopen64 frexp frexpf frexpl fromfp fromfpf fromfpl
fromfpx fromfpxf fromfpxl fscanf fseek fseeko fseeko64 fsetpos fsetpos64 fsqrt fsqrtl fsub fsubl fsync ftell ftello
ftello64 ftruncate ftruncate64 ftrylockfile funlockfile futimes futimesat fwide fwprintf fwrite fwrite_unlocked fwscanf
gamma gammaf gammal gcvt get_current_dir_name getc getc_unlocked getchar getchar_unlocked getcpu getcwd getdate
getdate_err getdate_r getdelim getdomainname getdtablesize getegid getentropy getenv geteuid getgid getgroups gethostid
gethostname getitimer getline getloadavg getlogin getlogin_r getopt getpagesize getpass getpayload getpayloadf
getpayloadl getpgid getpgrp getpid getppid getpt getresgid getresuid getsid getsubopt gettext gettid gettimeofday getuid
getusershell getw getwc getwc_unlocked getwchar getwchar_unlocked getwd gmtime gmtime_r grantpt group_member gsignal
hypot hypotf hypotl ilogb ilogbf ilogbl imaxabs imaxdiv index initstate initstate_r iovec isalnum isalnum_l isalpha
isalpha_l isascii isatty isblank isblank_l iscanonical iscntrl iscntrl_l isctype isdigit isdigit_l iseqsig isgraph
isgraph_l isinf isinff isinfl islower islower_l isnan isnanf isnanl isprint isprint_l ispunct ispunct_l issignaling
isspace isspace_l isupper isupper_l iswalnum iswalnum_l iswalpha iswalpha_l iswblank iswblank_l iswcntrl iswcntrl_l
iswctype iswctype_l iswdigit iswdigit_l iswgraph iswgraph_l iswlower iswlower_l iswprint iswprint_l iswpunct iswpunct_l
iswspace iswspace_l iswupper iswupper_l iswxdigit iswxdigit_l isxdigit isxdigit_l iszero itimerspec itimerval j0 j0f j0l
j1 j1f j1l jmp_buf jn jnf jnl jrand48 jrand48_r kill killpg l64a labs lay lchown lcong48 lcong48_r lconv ldexp ldexpf
ldexpl ldiv lgamma lgamma_r lgammaf lgammaf_r lgammal lgammal_r link linkat llabs lldiv llogb llogbf llogbl llrint
llrintf llrintl llround llroundf llroundl localeconv localtime localtime_r lockf log log10 log10f log10l log1p log1pf
log1pl log2 log2f log2l logb logbf logbl logf logl longjmp lrand48 lrand48_r lrint lrintf lrintl lround lroundf lroundl
lseek lseek64 lutimes madvise main malloc mblen mbrlen mbrtoc16 mbrtoc32 mbrtoc8 mbrtowc mbsinit mbsnrtowcs mbsrtowcs
mbstowcs mbtowc memccpy memchr memcmp memcpy memfd_create memfrob memmem memmove mempcpy memrchr memset mincore mkdir
mkdtemp mkostemp mkostemp64 mkostemps mkostemps64 mkstemp mkstemp64 mkstemps mkstemps64 mktemp mktime mlock mlock2
mlockall mmap mmap64 modf modff modfl mprotect mrand48 mrand48_r mremap msync munlock munlockall munmap nan nanf nanl
nanosleep nearbyint nearbyintf nearbyintl newlocale nextafter nextafterf nextafterl nextdown nextdownf nextdownl
nexttoward nexttowardf nexttowardl nextup nextupf nextupl ngettext nice nrand48 nrand48_r obstack obstack_printf
obstack_vprintf on_exit open open_memstream open_wmemstream optarg opterr optind optopt pathconf pause pclose perror
pipe pipe2 pkey_alloc pkey_free pkey_get pkey_mprotect pkey_set poll popen posix posix_madvise posix_memalign
posix_openpt pow powf powl pread pread64 printf process_madvise process_mrelease profil program_invocation_name
program_invocation_short_name pselect psiginfo psignal ptsname ptsname_r putc putc_unlocked putchar putchar_unlocked
putenv puts putw putwc putwc_unlocked putwchar putwchar_unlocked pwrite pwrite64 qecvt qecvt_r qfcvt qfcvt_r qgcvt qsort
qsort_r quick_exit raise rand rand_r random random_data random_r rawmemchr read readlink readlinkat realloc reallocarray
realpath remainder remainderf remainderl remap_file_pages remove remquo remquof remquol rename renameat renameat2 revoke
rewind rindex rint rintf rintl rmdir round roundeven roundevenf roundevenl roundf roundl rpmatch sbrk scalb scalbf
scalbl scalbln scalblnf scalblnl scalbn scalbnf scalbnl scanf sched_get_priority_max sched_get_priority_min
sched_getaffinity sched_getcpu sched_getparam sched_getscheduler sched_param sched_rr_get_interval sched_setaffinity
sched_setparam sched_setscheduler sched_yield secure_getenv seed48 seed48_r select sem_clockwait sem_close sem_destroy
sem_getvalue sem_init sem_open sem_post sem_timedwait sem_trywait sem_unlink sem_wait setbuf setbuffer setdomainname
setegid setenv seteuid setgid sethostid sethostname setitimer setlinebuf setlocale setlogin setns setpayload setpayloadf
setpayloadl setpayloadsig setpayloadsigf setpayloadsigl setpgid setpgrp setregid setresgid setresuid setreuid setsid
setstate setstate_r settimeofday setuid setusershell setvbuf shm_open shm_unlink sigabbrev_np sigaction sigaddset
sigaltstack sigandset sigblock sigcontext sigdelset sigdescr_np sigemptyset sigevent sigfillset siggetmask sighold
sigignore siginterrupt sigisemptyset sigismember sigjmp_buf siglongjmp signal signbit signgam significand significandf
significandl sigorset sigpause sigpending sigprocmask sigqueue sigrelse sigreturn sigset sigsetmask sigstack sigsuspend
sigtimedwait sigval sigwait sigwaitinfo sin sincos sincosf sincosl sinf sinh sinhf sinhl sinl sleep snprintf socket
sprintf sqrt sqrtf sqrtl srand srand48 srand48_r srandom srandom_r sscanf ssignal stat std timespec timeval tm va_list
wait
)"
