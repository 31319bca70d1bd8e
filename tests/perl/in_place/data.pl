## no critic (ProhibitExcessMainComplexity, ProhibitMultiplePackages)
# Data that turns odd in the middle of a hot loop: tied, blessed, weak, locked, read-only or missing.

use v5.36;
use Hash::Util   qw(lock_keys);
use Scalar::Util qw(dualvar weaken);

my @events;
local $SIG{__WARN__} = sub ($text) { push @events, $text =~ s/[ ]at[ ].*[ ]line//rx };

package Watched {
    sub TIESCALAR ($class, $value) { return bless [$value], $class }
    sub FETCH ($self)              { push @events, 'fetch';        return $self->[0] }
    sub STORE ($self, $value)      { push @events, "store $value"; return $self->[0] = $value }
}

package Money {
    use overload '+' => sub ($p, $q, $) { $p->[0] + (ref $q ? $q->[0] : $q) }, 'bool' => sub { 0 }, fallback => 1;
}

package Guard {
    sub new     ($class, $name) { return bless { name => $name }, $class }
    sub name    ($self)         { return $self->{name} }
    sub DESTROY ($self)         { push @events, "gone $self->{name}" if $self->{name} % 400 == 0; return }
}

my @items = map { { n => $_, row => [ $_, 1 ] } } 1 .. 2000;
tie $items[900]{n}, 'Watched', 5;
$items[910]{n} = bless [7], 'Money';
$items[920]{n} = dualvar 3, 'three';
$items[930]{n} = '4 apples';
$items[940]{n} = undef;
delete $items[950]{row};
delete $items[960]{row}[0];
lock_keys $items[970]->%*;
Internals::SvREADONLY($items[980]{n}, 1);
$items[990] = undef;

my $total = 0;
for my $item (@items) {
    my $ok = eval {
        $total = $total + $item->{n} + $item->{row}[0] + ($item->{n} ? 1 : 0) + ($item->{other} // 0);
        $item->{n} += 1;
        $item->{row}[-1]++;
        1;
    };
    push @events, $@ =~ s/[ ]at[ ].*[ ]line//rx if !$ok;
}
say "$total ", join q{ }, map { join q{,}, sort keys %$_ } @items[ 950, 990 ];

# An object goes at the very statement at which perl lets go of it.
sub pass_on ($object) { my $copy = $object; return $copy }
my ($held, $weak);
for my $round (1 .. 2000) {
    my $guard = pass_on(Guard->new($round));
    weaken($weak = $guard) if $round % 3 == 0;
    ($held, $guard) = ($guard, $held) if $round % 800 == 0;
    push @events, 'before ' . $round if $round % 400 == 0;
    $guard = 0;
    push @events, 'after ' . ($weak ? $weak->name : 'none') if $round % 400 == 0;
}

# A reference that a call gave holds its object until the statement ends.
my %pool;
sub pooled () { return $pool{object} }
for my $round (1 .. 2000) {
    $pool{object} = Guard->new($round);
    if (pooled()) {
        $pool{object} = undef;
        push @events, "working $round" if $round % 400 == 0;
    }
}

# Methods follow the class.
@Child::ISA = 'Guard';
my $child = Child->new(1);
my $names = 0;
for my $round (1 .. 2000) {
    no warnings 'once';
    *Child::name = sub { 1000 } if $round == 1500;
    $names += $child->name;
}
say $names;

my (%counts, @grown);
my @keys = ('a', "\xe9", "\x{100}", 17, -3, 1.5, '017', q{});
utf8::upgrade(my $wide = "\xe9");
for my $round (1 .. 2000) {
    $counts{ $keys[ $round % @keys ] }++;
    $counts{$wide} += 0.5 if exists $counts{17} && !exists $counts{ $round + 17 };
    $grown[ $round * ($round % 500 ? 1 : 2) ] += $round;
    my $text = $round % 700 ? "abc$round" : "\x{100}bc";
    $counts{ ord substr $text, $round % 5, 1 }++ if length $text > 4 || substr($text, 1, 2) eq 'bc';
}
say join q{ }, map { sprintf '%vx=%s', $_, $counts{$_} } sort keys %counts;
say scalar grep { defined } @grown;
print map { s/\n? \z/\n/rx } @events;
