#!/usr/bin/env perl
# reference_table.pl OPTION...: holds the table in docs/language.md to what it says. Each row becomes a plain
# kernel and a grid kernel, which run.pl runs with the options.
use v5.36;

use File::Temp ();
use FindBin    qw($RealBin);

my $HEAD = <<'END';
use v5.36;
use PerCUDA;
use Carp;
use List::Util qw(sum max first any reduce);
use Math::Trig qw(pi deg2rad);
use POSIX qw(floor DBL_MAX);
use constant LIMIT => 10;
my %weight = (A => 1, C => 2.5);
my $scale = 2;
sub twice ($value) { return 2 * $value }
END

sub table_rows () {
    open my $page, '<', "$RealBin/../../docs/language.md" or die "cannot read the manual: $!\n";
    my $text = do { local $/ = undef; readline $page };
    close $page;
    my ($table) = $text =~ /^ [|] [ ] construct [ ] .* \n .* \n ((?: [|] .* \n)+)/mx or die "the table is missing\n";
    return map { [ map { s/\\[|]/|/grx } split /[ ]* (?<! \\) [|] [ ]*/x, substr $_, 2 ] } split /\n/x, $table;
}

sub write_kernel ($path, $kernel, $refusal) {
    my $expectation = $refusal ? "# error: $refusal\n" : q{};
    open my $file, '>', $path or die "cannot write $path: $!\n";
    print {$file} qq(# args: n=3 v=[3,1,2] s="ACGT" out=[0]\n), $expectation, $HEAD, "$kernel\n";
    close $file or die "cannot write $path: $!\n";
    return;
}

# The pattern of the error in a plain kernel and in a grid kernel; nothing where the example must run.
sub refusals ($verdict) {
    return (undef, undef)           if $verdict =~ /\A everywhere/x;
    return (undef, 'not supported') if $verdict =~ /\A plain/x;
    my ($words) = $verdict =~ /\A refused [ ] as [ ] "(.*?)"/x or die "no verdict in: $verdict\n";
    return ('not supported: .*' . quotemeta $words, 'not supported');
}

my $folder = File::Temp->newdir;
for my $row (table_rows()) {
    my ($construct, $example, $verdict) = @$row;
    my ($code)         = $example =~ /\A ` (.*) ` \z/x or die "no example for: $construct\n";
    my ($plain, $grid) = refusals($verdict);
    my $stem           = "$folder/" . substr $construct =~ s/\W+/_/grx, 0, 40;
    my $body           = "(\$n, \$v, \$s, \$out) { \$out->[0] = do { $code }; return }";
    die "two rows begin with: $construct\n" if -e "$stem.plain.pl";
    write_kernel("$stem.plain.pl", "sub example :Kernel $body",            $plain);
    write_kernel("$stem.grid.pl",  "sub example :Kernel(size => 1) $body", $grid);
}
exit(system($^X, "$RealBin/run.pl", @ARGV, "$folder") == 0 ? 0 : 1);
