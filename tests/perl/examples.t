# The samples, and the examples in the POD.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(run_perl run_program slurp write_file);

use File::Temp ();

my $root = "$FindBin::Bin/../..";

# An example says what it prints in its comments.
sub check_example ($text, $name) {
    my $expected = join q{}, map { "$_\n" } $text =~ /[#][ ]prints[ ](.*)/gx;
    return is run_program("use v5.36; use PerCUDA;\n$text"), $expected, $name;
}

my @examples =
  grep { /[#][ ]prints/x } slurp("$root/runtime/perl/lib/PerCUDA.pod") =~ /((?: ^ (?: [ ]{4} .* )? \n )+)/gmx;
is scalar @examples, 3, 'the POD has its synopsis, a typed array and a runner';
check_example($_, 'an example in the POD') for @examples;

# The error for an unknown option lists those that there are.
my ($options) = run_program('use PerCUDA; sub f :Kernel(odd => 1) { } eval { f() }; print $@') =~ /options[ ]are[ ](.*)/x;
my ($section) = slurp("$root/runtime/perl/lib/PerCUDA.pod") =~ /^=head1[ ]OPTIONS (.*?) ^=head1/msx;
is_deeply [ sort $section =~ /^=item[ ](\w+)/gmx ], [ sort split /,[ ]/x, $options ], 'the POD has every option';

is run_perl(q{}, "$root/samples/matrix_product.pl"), "30 36 42\n66 81 96\n102 126 150\n",
  'the matrix product';

is run_perl(q{}, "$root/samples/knapsack.pl"), "tent, stove, water, novel are worth 245\n", 'the knapsack';
my ($estimate) = run_perl(q{}, "$root/samples/pi.pl", 40_000) =~ /\A pi[ ]is[ ]about[ ]([\d.]+),/x;
cmp_ok abs($estimate - 3.1416), '<', 0.06, 'pi, within seven standard deviations';

my ($ends, $error) = run_perl(q{}, "$root/samples/lu_solve.pl", 70) =~ /from[ ](.*) \n .* error[ ]is[ ](\S+)/x;
is $ends, '1.000000 to 70.000000', 'the LU solve';
cmp_ok $error, '<', 1e-11, 'is right in between too';

is run_perl(q{}, "$root/samples/alignment.pl"), "G-ATTACAGATCCGTA\nGCATTA--GATCGGTA\nthe score is 17\n", 'the alignment';

my $scratch = File::Temp->newdir;
write_file("$scratch/reads.fa", ">one\r\nacgt\r\nACNAC\r\n\r\n>two\r\nGTA");
is run_perl(q{}, "$root/samples/kmers.pl", "$scratch/reads.fa", 2), "4 different 2-mers\nAC 3\nGT 2\nTA 2\nCG 1\n", 'the k-mers';
write_file("$scratch/reads.fq", "\n\@one\nACGT\n");
like run_perl(q{}, "$root/samples/kmers.pl", "$scratch/reads.fq"), qr/reads[.]fq:2: .* starts[ ]with[ ]a[ ]line/x, 'only of FASTA';

SKIP: {
    my $said = run_perl(q{}, "$root/samples/ray_tracer.pl", "$scratch/spheres.png", 32);
    skip 'needs a build that writes pictures', 2 if $said =~ /built[ ]without/x;
    require PerCUDA;
    my $picture = PerCUDA::load("$scratch/spheres.png")->to_perl;
    is_deeply $picture->[0][0], [ 180, 213, 255 ], 'the ray tracer draws the sky';
    cmp_ok $picture->[8][16][0], '>', 1.3 * $picture->[8][16][1], 'and a red ball in the middle';
}

SKIP: {
    skip 'needs PDL', 2 if !eval { require PDL::Lite; require PDL::IO::Pnm; 1 };
    my $folder = File::Temp->newdir;
    like run_perl(q{}, "$root/samples/edges.pl", "$folder/edges.pgm"),
      qr/\A wrote[ ] .* edges[.]pgm .* \n \z/x, 'the image filter';
    my $edges = PDL->rpnm("$folder/edges.pgm");
    is_deeply [ map { $edges->at($_, 128) } 10, 48, 128 ], [ 0, 255, 0 ], 'marks the rim of the disc alone';
}

done_testing;
