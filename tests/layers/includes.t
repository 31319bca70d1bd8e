#!/usr/bin/env perl
# Holds each folder's includes to the table of layers in docs/contributing/architecture.md.
use v5.36;

use File::Find qw(find);
use FindBin    qw($RealBin);
use List::Util qw(any uniq);
use Test::More;

chdir "$RealBin/../.." or die "cannot find the sources: $!\n";

sub text_of ($path) {
    open my $file, '<', $path or die "cannot read $path: $!\n";
    my $text = do { local $/ = undef; readline $file };
    close $file;
    return $text;
}

# A folder may include those that its row names, and whatever they may.
my ($table) = text_of('docs/contributing/architecture.md') =~ /^ [|] [ ] folder [ ] [|] [ ] may [ ] include .* \n .* \n ((?: [|] .* \n)+)/mx;
my %may_include;
for my $row (split /\n/x, $table) {
    my (undef, $folders, $others) = map { [m{` ([\w/]+) / `}gx] } split /[|]/x, $row;
    my @unknown = grep { !$may_include{$_} } @$others;
    is "@unknown", q{}, "the row of @$folders names only earlier rows, so there is no circle";
    $may_include{$_} = [ uniq $_, map { ($may_include{$_} // [])->@* } @$others ] for @$folders;
}

sub layer_of ($path) {
    my ($layer) = sort { length $b <=> length $a } grep { index($path, "$_/") == 0 } keys %may_include;
    return $layer // "the folder of $path, which the table lacks";
}

my @sources;
find({ no_chdir => 1, wanted => sub { push @sources, $_ if /[.] (?: [ch]pp | h | cuh | inc | xs ) \z/x } }, qw(grammar src runtime));
cmp_ok scalar @sources, '>', 100, 'the sources are found';

my @faults;
for my $source (sort @sources) {
    my $allowed = $may_include{ layer_of($source) } // [];
    for my $header (text_of($source) =~ m{^ [#]include [ ] " ((?: grammar | src | runtime ) / [^"]+) "}gmx) {
        push @faults, "$source includes $header" if !any { $_ eq layer_of($header) } @$allowed;
    }
}
is join("\n", @faults), q{}, 'each include is of a layer that its folder may use';

done_testing;
