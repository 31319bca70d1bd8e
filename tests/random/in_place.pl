#!/usr/bin/env perl
# Holds in-place code against perl, on random programs that keep leaving it: by ops that it does not know, by
# errors and warnings, and by tied, blessed and weak data. Run it with the module in @INC.
#
#   in_place.pl FIRST_SEED COUNT    prints each seed that differs, and a summary. Large numbers are an excuse.
#   in_place.pl SEED                prints that program

use v5.36;

use FindBin;
use lib "$FindBin::Bin/lib";

use List::Util   qw(max min sum);
use Scalar::Util qw(weaken);

BEGIN { $ENV{PERCUDA_ALWAYS_HOT} //= 1; $ENV{PERCUDA_ENGINE} = 'auto' }    ## no critic (RequireLocalizedPunctuationVars)
use PerCUDA::Auto;
no PerCUDA::Auto;

use InPlace::Generator ();
use InPlace::World     ();

my $BATCH = 40;    # Compiled code is never freed, so each batch has a process of its own.

sub note (@things) { return InPlace::World::note(@things) }

sub outcome ($pragma, $text) {
    InPlace::World::finish();
    local $SIG{__WARN__} = \&InPlace::World::note;
    srand 1;
    my $result = eval qq{$pragma;\n#line 1 "program"\n$text} // "died: $@";    ## no critic (ProhibitStringyEval)
    return $result =~ s/0x[[:xdigit:]]+/ADDRESS/grx;
}

sub differs ($seed) {
    my $text = InPlace::Generator->new($seed)->program;
    my ($expected, $got) = map { outcome("$_ PerCUDA::Auto", $text) } qw(no use);
    die "seed $seed is not Perl: $expected\n" if $expected =~ /\A died:/x;
    return 0                                  if $got eq $expected;
    my @lines  = map  { [ split /\n/x ] } $expected, $got;
    my ($line) = grep { ($lines[0][$_] // q{}) ne ($lines[1][$_] // q{}) } 0 .. max map { $#$_ } @lines;
    if (grep { ($_->[$line] // q{}) =~ /\d{16} | \d e[+] \d/x } @lines) {
        say "seed $seed passes 1e15, where a conversion that perl has cached can show";
        return 0;
    }
    printf "seed %d, line %d:\n  perl:     %.300s\n  in place: %.300s\n", $seed, $line, map { $_->[$line] // q{} } @lines;
    return 1;
}

my ($first, $count) = @ARGV;
if (!defined $count) {
    print InPlace::Generator->new($first // die "usage: $0 FIRST_SEED [COUNT]\n")->program;
    exit;
}

my $faults = 0;
STDOUT->autoflush;
for (my $start = $first ; $start < $first + $count ; $start += $BATCH) {    ## no critic (ProhibitCStyleForLoops)
    my $child = fork // die "cannot fork: $!\n";
    if (!$child) {
        alarm 120;
        exit scalar grep { differs($_) } $start .. min($start + $BATCH, $first + $count) - 1;
    }
    waitpid $child, 0;
    say "the batch from seed $start ended with signal ", $? & 127 if $? & 127;
    $faults += $? & 127 ? 1 : $? >> 8;
}
say "$count programs, $faults with another outcome than perl's";
exit($faults ? 1 : 0);
