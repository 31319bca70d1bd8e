# Builds the Perl module. CMake builds libpercuda, unless PERCUDA_LIBRARY=FILE, as an argument or in the
# environment, names one that is built already. Copies of the library, of the percudac and the loadable modules
# beside it, of the manual, and of what a C or C++ program needs to use the library are installed beside the XS.

use v5.36;

use Config;
use ExtUtils::MakeMaker;
use File::Basename qw(basename dirname);
use File::Spec;

my $SOURCE  = 'runtime/perl';
my $BUILD   = 'build-perl';
my $VERSION = MM->parse_version("$SOURCE/lib/PerCUDA.pm");
my @UNITY   = qw(-DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=32);    # As ./dev builds, and so as it is tested.

my ($prebuilt) = ((map { /\A PERCUDA_LIBRARY= (.*)/sx } @ARGV), $ENV{PERCUDA_LIBRARY});
local @ARGV = grep { !/\A PERCUDA_LIBRARY=/x } @ARGV;

-d $BUILD or mkdir $BUILD or die "cannot make $BUILD: $!\n";
if ($prebuilt) {
    -f $prebuilt or die "PERCUDA_LIBRARY: there is no file $prebuilt\n";
} else {
    system('cmake', '-S', q{.}, '-B', $BUILD, '-DPERCUDA_TESTS=OFF', @UNITY) == 0
      or die "CMake could not configure PerCUDA; docs/contributing/building.md lists what it needs\n";
}

# The manual keeps the layout of the checkout, so that its links hold.
my @manual =
  grep { -f } glob "README.md Changes LICENSE docs/* docs/*/* samples/* samples/*/* $SOURCE/lib/*.pod $SOURCE/lib/*/*.pod";

my %for_c = (
    (map { $_ => s{\A runtime/}{}rx } glob 'runtime/include/*.h* runtime/include/*/*.hpp'),
    (map { $_ => basename($_) } glob "cmake/PerCUDA*.cmake $SOURCE/package/*.cmake"),
);

my $percudac     = ($prebuilt ? dirname(File::Spec->rel2abs($prebuilt)) : $BUILD) . '/percudac';
my $has_percudac = !$prebuilt || -x $percudac;
warn "There is no $percudac, so only the module is installed.\n" if !$has_percudac;

# XSLoader is quick only if PerCUDA.pm is in the same folder as auto/.
WriteMakefile(
    NAME               => 'PerCUDA',
    VERSION_FROM       => "$SOURCE/lib/PerCUDA.pm",
    ABSTRACT_FROM      => "$SOURCE/lib/PerCUDA.pod",
    LICENSE            => 'perl_5',
    AUTHOR             => 'The PerCUDA authors',
    MIN_PERL_VERSION   => '5.036',
    CONFIGURE_REQUIRES => { 'ExtUtils::MakeMaker' => '6.64' },
    BUILD_REQUIRES     => { 'ExtUtils::ParseXS'   => 0 },
    PREREQ_PM          => {
        map { $_ => 0 }
          qw(B Exporter JSON::PP List::Util POSIX Scalar::Util Tie::Array XSLoader experimental mro overload parent)
    },
    TEST_REQUIRES =>
      { map { $_ => 0 } qw(File::Temp FindBin Hash::Util Math::Trig Storable Test::More Time::HiRes) },
    META_MERGE => {
        'meta-spec'    => { version => 2 },
        dynamic_config => 0,
        keywords       => [qw(CUDA GPU SIMD compiler numeric parallel)],
        prereqs        => { runtime   => { suggests => { PDL => '2.081' } } },
        no_index       => { directory => [qw(cmake samples src tests)] },
        provides       => {
            map {
                $_ => { file => "$SOURCE/lib/" . s{::}{/}rx . '.pm', $_ eq 'PerCUDA' ? (version => $VERSION) : () }
            } qw(PerCUDA PerCUDA::Array PerCUDA::Auto PerCUDA::CUDA PerCUDA::Minimal)
        },
    },
    PM => {
        (map { $_ => s{\A $SOURCE/lib}{\$(INST_ARCHLIB)}rx } glob "$SOURCE/lib/*.p* $SOURCE/lib/PerCUDA/*.p*"),
        (map { ("./$_" => "\$(INST_ARCHAUTODIR)/manual/$_") } @manual),
        (map { $_ => "\$(INST_ARCHAUTODIR)/$for_c{$_}" } keys %for_c),
    },
    EXE_FILES => [ $has_percudac ? "$SOURCE/bin/percudac" : () ],
    MAN1PODS  => {},
    MAN3PODS => {
        map { ("$SOURCE/lib/" . s{::}{/}rx . '.pod' => "\$(INST_MAN3DIR)/$_.\$(MAN3EXT)") }
          qw(PerCUDA PerCUDA::Auto PerCUDA::CUDA PerCUDA::Minimal)
    },
    NORECURS => 1,
    test     => { TESTS          => 'tests/perl/*.t' },
    depend   => { create_distdir => 'list_files' },
    clean    => { FILES          => $BUILD },
);

# MakeMaker's own rules want the XS in this folder, and in C.
sub MY::postamble ($maker, %) {
    my @glue    = glob "$SOURCE/*/*.cpp";
    my $library = $prebuilt ? File::Spec->rel2abs($prebuilt) : "$BUILD/libpercuda.so";
    my $folder  = dirname($library);
    my $build =
      $prebuilt ? '$(NOOP)' : "cmake --build $BUILD --target percuda percudac --parallel `getconf _NPROCESSORS_ONLN`";
    my $flags = join q{ }, grep { /\A -[Df]/x } split q{ }, $Config{ccflags};
    my $cxx   = $ENV{CXX} // 'c++';

    # The export is for when make runs this file again. All the glue is one translation unit,
    # since perl's headers take longer than the code.
    return <<~"MAKE";
        export PERCUDA_LIBRARY = @{[ $prebuilt ? $library : q{} ]}
        PERCUDA_COPY = \$(INST_ARCHAUTODIR)/libpercuda.so.0
        PERCUDA_MAN_PAGE = @{[ $has_percudac ? '$(INST_MAN1DIR)/percudac.$(MAN1EXT)' : q{} ]}
        PERCUDA_XS = \$(INST_ARCHAUTODIR)/PerCUDA.$Config{dlext}

        pure_all :: \$(PERCUDA_XS) \$(PERCUDA_MAN_PAGE) \$(INST_ARCHAUTODIR)/percuda.pc

        \$(PERCUDA_COPY) : FORCE \$(INST_ARCHAUTODIR)/.exists
        \t$build
        \tcmp -s '$library' \$@ || (\$(RM_F) \$@ && \$(CP) '$library' \$@)
        \t\$(RM_F) \$(INST_ARCHAUTODIR)/libpercuda_*.so \$(INST_ARCHAUTODIR)/percudac
        \tfor file in '$folder'/libpercuda_*.so '$percudac' '$folder/PerCUDAConfigVersion.cmake'; do \\
        \t  test ! -e "\$\$file" || \$(CP) "\$\$file" \$(INST_ARCHAUTODIR) || exit; done

        \$(INST_ARCHAUTODIR)/percuda.pc : $SOURCE/package/percuda.pc.in \$(INST_ARCHAUTODIR)/.exists
        \tsed 's/\@VERSION\@/\$(VERSION)/' $SOURCE/package/percuda.pc.in > \$@

        \$(INST_MAN1DIR)/percudac.\$(MAN1EXT) : cmake/man_page.pl docs/command-line.md \$(INST_MAN1DIR)/.exists
        \t\$(PERLRUN) cmake/man_page.pl docs/command-line.md \$(VERSION) \\
        \t  '\$(INSTALLSITEARCH)/auto/PerCUDA/manual' \$@

        $BUILD/PerCUDA.cpp : $SOURCE/PerCUDA.xs
        \t\$(MKPATH) $BUILD
        \t\$(PERLRUN) -MExtUtils::ParseXS=process_file -e 'process_file(filename => shift, output => shift)' \$? \$@

        \$(PERCUDA_XS) : $BUILD/PerCUDA.cpp @glue @{[ glob "$SOURCE/*/*.hpp" ]} \$(PERCUDA_COPY)
        \t$cxx -std=c++20 -O2 -shared -fPIC -fvisibility=hidden $flags -I. -Iruntime/include -isystem '\$(PERL_INC)' \\
        \t  @{[ map { "-include $_" } @glue ]} $BUILD/PerCUDA.cpp \$(PERCUDA_COPY) -Wl,-rpath,'\$\$ORIGIN' -o \$@

        # A release holds what git tracks. An unpacked release has its list already.
        list_files :
        \ttest ! -e .git || (git ls-files && echo MANIFEST) > MANIFEST
        MAKE
}
