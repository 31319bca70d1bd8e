# A kernel is what perl compiled, wherever it read that from.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(run_perl run_program write_file);

use File::Spec ();
use File::Temp ();
use PerCUDA    ();

my $kernel = 'sub count :Kernel(size => [3]) { my ($out) = @_; $out->[$x] = $x + 1 }';
my $call   = 'print "@{ count([]) }";';

is run_perl(q{}, '-MPerCUDA', '-e', "$kernel $call"), '1 2 3', '-MPerCUDA -e';
is run_perl(q{}, '-e', "use PerCUDA; $kernel $call"), '1 2 3', 'on the line of the `use`';
is run_perl("use PerCUDA;\n$kernel\n$call\n"),        '1 2 3', 'standard input';
is run_program("eval q{use PerCUDA; $kernel; 1} or die \$@; $call"), '1 2 3',
  'a string eval that loads the module';
is run_program("use PerCUDA; eval q{$kernel; 1} or die \$@; $call"),   '1 2 3', 'a later string eval';
is run_program("use PerCUDA;\r\n$kernel\r\n$call\r\n"),                '1 2 3', 'CRLF';
is run_program("use PerCUDA;\n#line 70 \"other.pl\"\n$kernel\n$call"), '1 2 3', 'a #line directive';

is run_program(<<~'PERL'), '5 6', 'a helper above the `use`, once the file is gone and the folder is left';
    sub five { return 5 }
    use PerCUDA;
    sub count :Kernel(size => [2]) { my ($out) = @_; $out->[$x] = five() + $x }
    unlink $0;
    chdir '/';
    print "@{ count([]) }";
    PERL

my $folder = File::Temp->newdir;
write_file("$folder/Early.pm", "package Early;\nsub twice {\n    return 2 * shift;\n}\n1;\n");
is run_program(<<~"PERL" . <<~'PERL'), '0 2', 'a helper from a module that was loaded first';
    use lib '$folder';
    PERL
    use Early;
    use PerCUDA;
    sub count :Kernel(size => [2]) { my ($out) = @_; $out->[$x] = Early::twice($x) }
    print "@{ count([]) }";
    PERL

is run_program(<<~'PERL'), '2 3', 'a declaration, an old version in a comment, and a namesake';
    use v5.36;
    use PerCUDA;
    sub Elsewhere::count { return 0 }
    sub count;
    sub count :Kernel(size => [2])
    # sub count :Kernel(size => [1])
    {
        my ($out) = @_;
        $out->[$x] = $x + 2;
    }
    print "@{ count([]) }";
    PERL

is run_program(<<~'PERL'), '1 2 2', 'anonymous kernels on one line';
    use v5.36;
    use PerCUDA;
    my @k = (sub :Kernel(size => [1]) ($out) { $out->[$x] = 1 }, sub :Kernel(size => [2]) ($out) { $out->[$x] = 2 });
    print join ' ', map { @{ $_->([]) } } @k;
    PERL

is run_program(<<~'PERL'), '1 2', 'and those that look alike';
    use v5.36;
    use PerCUDA;
    my @k = (sub :Kernel(size => [1]) ($out) { $out->[$x] = 1 }, sub :Kernel(size => [1]) ($out) { $out->[$x] = 2 });
    print join ' ', map { @{ $_->([]) } } @k;
    PERL

is run_program("use PerCUDA; $kernel count([]); print \$^P, grep { /^B\\b/ } keys %INC"), '0',
  'no source is kept, and B is not loaded';

like run_program(
    <<~'PERL'), qr/program[.]pl:3:\d+:[ ]error:[ ]not[ ]supported: .* bigint/x, 'overloaded numbers are refused';
    use PerCUDA;
    use bigint;
    sub count :Kernel(size => [1]) { my ($out) = @_; $out->[$x] = 7 / 2 }
    count([]);
    PERL

my $relative = File::Spec->abs2rel($INC{'PerCUDA.pm'} =~ s{/PerCUDA[.]pm \z}{}rx);
is run_perl(
    q{},  '-e', "use lib '$relative'; use PerCUDA; \@INC = grep { !-e qq{\$_/PerCUDA.pm} } \@INC;",
    '-e', "$kernel chdir '/'; $call"
  ),
  '1 2 3', 'the module finds its own files after a chdir';

like run_program('use PerCUDA; sub count :Kernel(size => [1]);'), qr/needs[ ]a[ ]body/x,
  'a kernel with no body';
like run_program('use PerCUDA qw(array);'), qr/but[ ]got[ ]'array'/x, 'an import list';

done_testing;
