# Which calls and loops are compiled whole, which in place, and what the report says of them.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(run_program slurp);

use Config;
use File::Temp ();
use JSON::PP   qw(decode_json);

local $ENV{PERCUDA_ENGINE} = 'auto';
delete local @ENV{qw(PERCUDA_FALLBACK PERCUDA_ALWAYS_PARALLEL)};
plan skip_all => 'in-place code needs x86-64' if $Config{archname} !~ /x86_64/x;

# What the program prints, and the rows of its report by their lines. A packed run wins its line.
sub reported ($text) {
    my $folder = File::Temp->newdir;
    local $ENV{PERCUDA_REPORT} = "$folder/report.json";
    my $output = run_program($text);
    my @rows   = sort { ($b->{ran_on} eq 'in place') <=> ($a->{ran_on} eq 'in place') } decode_json(slurp("$folder/report.json"))->@*;
    return ($output, { map { $_->{place} =~ s/.* [ ]//rx => $_ } grep { $_->{place} } @rows });
}

is run_program(<<~'PERL'), 'perl perl packed packed', 'short calls stay in perl, unless an option asks otherwise';
    use v5.36;
    use PerCUDA;
    sub formula :Kernel ($n) { 2 * $n }
    sub total :Kernel ($n) { my $sum = 0; $sum += $_ for 1 .. $n; $sum }
    sub single :Kernel(precision => 'single') ($n) { $n / 3 }
    sub strict :Kernel(fallback => 0) ($n) { $n / 3 }
    my @calls = ([ \&formula, 1e9 ], [ \&total, 1e5 ], [ \&single, 1 ], [ \&strict, 1 ]);
    print join ' ', map { $_->[0]->($_->[1]); PerCUDA::runner($_->[0])->engine eq 'perl' ? 'perl' : 'packed' } @calls;
    PERL

is run_program(<<~'PERL'), "kept 100000000 1 packed\n14930352 packed\n120000000 perl\n240000000 packed\n1 perl\n", 'long calls are packed';
    use v5.36;
    use PerCUDA;
    sub tier ($code) { PerCUDA::runner($code)->engine eq 'perl' ? 'perl' : 'packed' }
    sub draws :Kernel { my ($n, $count, $first) = (shift, 0, rand); $count++ for 1 .. $n; return ($count, $first) }
    sub fibonacci :Kernel ($n) { $n < 2 ? $n : fibonacci($n - 1) + fibonacci($n - 2) }
    sub bump :Kernel ($count) { $count->[0]++ for 1 .. 1.2e8; return }
    srand 1;
    my @results = ('kept', draws(1e8), rand);
    srand 1;
    say "@results[0, 1] ", 0 + ("@results[2, 3]" eq join ' ', rand, rand), ' ', tier(\&draws);
    say fibonacci(36), ' ', tier(\&fibonacci);

    # One that has changed something cannot start over.
    my $count = [0];
    bump($count), say "@$count ", tier(\&bump) for 1, 2;
    my $calls = 0;
    sub counted :Kernel { $calls++; my $sum = 0; $sum += $_ for 1 .. 1.2e8; $sum }
    counted();
    say "$calls ", tier(\&counted);
    PERL

is run_program(<<~'PERL'), '2000 perl 7 packed', 'a typed array is seen even after many calls in place';
    use v5.36;
    use PerCUDA;
    sub pick :Kernel ($v) { $v->[1] }
    sub tier { PerCUDA::runner(\&pick)->engine eq 'perl' ? 'perl' : 'packed' }
    my $sum = 0;
    $sum += pick([ 0, 1 ]) for 1 .. 2000;
    print "$sum ", tier(), ' ', pick(PerCUDA::array([ 0, 7 ])), ' ', tier();
    PERL

{
    local $ENV{PERCUDA_ALWAYS_PARALLEL} = 1;
    my ($output, $rows) = reported(<<~'PERL');
        use v5.36; use PerCUDA;
        sub pairs :Kernel ($text) {
            my @values = $text =~ /(\d+)/g;
            my $pairs  = 0;
            for my $p (@values) { for my $q (@values) { $pairs++ if abs($p - $q) < 2 } }
            return $pairs;
        }
        print pairs(join ' ' x 50, 1 .. 50);
        PERL
    is $output,              148,        'a loop among other Perl';
    isnt $rows->{5}{ran_on}, 'in place', 'is compiled whole';
    like + (map { $_->{reason} } grep { $_->{what} eq 'sub pairs' } values %$rows)[0], qr/not[ ]supported: .* line[ ]3 \z/x,
      'and the report says why its sub is not';
}

like run_program(<<~'PERL'), qr/Perl[ ]runs[ ]short[ ]ones .* not[ ]compiled[ ]whole .* in[ ]place/sx, '`explain` knows of tiers'; ## no critic (ProhibitComplexRegexes)
    use PerCUDA;
    sub twice :Kernel { 2 * $_[0] }
    sub finds :Kernel { $_[0] =~ /a+b/ }
    print PerCUDA::runner($_)->explain(1) for \&twice, \&finds;
    PERL

{
    my ($output, $rows) = reported(<<~'PERL');
        use v5.36; use PerCUDA::Auto;
        sub total ($n) { my $sum = 0; $sum += $_ for 1 .. $n; $sum }
        sub rows ($n) { [ map { total($n + $_ % 9) } 1 .. 4e5 ] }
        sub reseeds { my $sum = 0; $sum += $_ for 1 .. 1.2e8; srand; rand }
        print rows(300)->[-1], ' ', rows(400)->[0], ' ';
        print +(grep { srand 1; reseeds() == do { srand 1; rand } } 1) ? 'repeats' : 'fresh';
        PERL
    is $output, '46360 80601 fresh', 'unmarked subs';
    is_deeply [ $rows->{3}->@{qw(what count)}, $rows->{3}{ran_on} eq 'in place' ], [ 'sub rows', 2, q{} ],
      'one whose call is long starts over packed, and stays so';
}

is run_program(<<~'PERL'), '1 9 ', 'a long call does not start over once it has autovivified or used `each`';
    use v5.36; use PerCUDA::Auto;
    sub nodes ($graph) { my ($count, $sum) = (scalar keys %$graph, 0); $sum += $_ for $graph->{leaf}->@*; $sum += $_ for 1 .. 1.2e8; $count }
    sub rest ($hash) { my ($count, $sum) = (0, 0); $count++ while each %$hash; $sum += $_ for 1 .. 1.2e8; $count }
    my %hash = map { $_ => 1 } 1 .. 10;
    each %hash;
    print "$_ " for nodes({ root => [1] }), rest(\%hash);
    PERL

is run_program(<<~'PERL'), 'reset', 'a store resets `pos`, even of the same text';
    use v5.36;
    use PerCUDA;
    sub name :Kernel(engine => 'interp') ($record) { $record->{name} = 'abc'; $record->{count}++ }
    my %record = (name => 'abc', count => 0);
    $record{name} =~ /a/g;
    name(\%record);
    print pos($record{name}) // 'reset';
    PERL

my $matching = <<~'PERL';
    use PerCUDA::Auto;
    my ($found, $until) = (0, times + 0.1);
    while (times < $until) {
        $found++ if "a $until" =~ /(\d)/;
    }
    no PerCUDA::Auto;
    $found++ while times < $until + 0.1;
    PERL
my ($output, $rows) = reported($matching);
is_deeply [ $output, keys %$rows ], [ q{}, 3 ], 'an unmarked loop is reported, but none under `no`';
ok + (grep { "$_->{what} $_->{place}" =~ /\A pattern[ ]match .* line[ ]4 \z/x } $rows->{3}{left_to_perl}->@*),
  'with what perl had to do for it';
{
    local $ENV{PERCUDA_REPORT} = 1;
    like run_program($matching), qr/in[ ]place \s+ loop[ ]at .* line[ ]3, .* to[ ]go[ ]faster:/sx, 'as text too';
    local $ENV{PERCUDA_REPORT} = '/no/such/folder/report';
    like run_program("$matching exit 3"), qr{cannot[ ]write .* /no/such .* status[ ]768}sx,
      'a report that cannot be written says so, and leaves the status';
}

is run_program(<<~'PERL'), 'stopped stopped', 'a signal stops hot loops';
    use PerCUDA::Auto;
    use Time::HiRes 'ualarm';
    $SIG{ALRM} = sub { die "stopped\n" };
    sub spin { my $n = 0; for my $i (1 .. 1e18) { $n = ($n * 31 + $i) % 1_000_003 } $n }
    print join ' ', map { ualarm 20_000; my $result = eval { $_->() }; $@ =~ s/\n//r } sub { my $n; $n++ while 1 }, \&spin;
    PERL

is run_program(<<~'PERL'), '4501500 4501500 level', 'a forked child goes on compiling, and exits leak nothing';
    use PerCUDA::Auto;
    sub total { my $sum = 0; $sum += $_ for 1 .. 3000; $sum }
    sub kilobytes { open my $file, '<', '/proc/self/statm' or die; 4 * (split ' ', <$file>)[1] }
    sub leaves { my ($n, $row) = @_; for my $i (1 .. 2) { for (@$row) { die "$i\n" if $n % 2; return [$i] } } }
    sub rounds { eval { leaves($_, [$_]) } for 1 .. shift }
    my $first = total();
    my $child = open(my $from, '-|') // die;
    if (!$child) { my $sum = 0; $sum += $_ for 1 .. 3000; print $sum; exit }
    rounds(5000);
    my $before = kilobytes();
    rounds(200_000);
    print "$first ", <$from>, kilobytes() - $before < 500 ? ' level' : ' grows';
    PERL

SKIP: {
    skip 'this perl has no threads', 1 if !$Config{useithreads};
    is run_program(<<~'PERL'), '4501500 9003000 13504500 4501500', 'each thread has its own code';
        use PerCUDA::Auto;
        use threads;
        my $scale = 1;
        sub total { my $sum = 0; $sum += $_ * $scale for 1 .. 3000; $sum }
        total();
        my @workers = map { threads->create(sub { $scale = shift; total() for 1 .. 50; total() }, $_) } 1 .. 3;
        print join ' ', (map { $_->join } @workers), total();
        PERL
}

done_testing;
